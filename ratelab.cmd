@echo off
rem Starts RateLab on Windows, building it the first time. After changing the sources, delete the target folder.
if not exist "%~dp0target\ratelab.jar" (
  call mvn -B -q -Dquick -Dmaven.test.skip -f "%~dp0pom.xml" package 1>&2 || exit /b 2
)
java --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow -jar "%~dp0target\ratelab.jar" %*
