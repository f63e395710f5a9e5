@echo off
rem Starts RateLab on Windows, building it first if the sources have changed.
rem Paths stay inside quotes and out of bracketed blocks and calls, where cmd would read their brackets and carets.
setlocal DisableDelayedExpansion
set "root=%~dp0"
set "java_exe=java"
if defined JAVA_HOME set "java_exe=%JAVA_HOME%\bin\java.exe"
set "problem=Java was not found; install a JDK of version 17 or later, or set JAVA_HOME"
call :find java.exe
if errorlevel 1 if not defined JAVA_HOME goto fail
if defined JAVA_HOME if not exist "%java_exe%" goto fail

set "problem=its folder cannot be opened"
pushd "%root%"
if errorlevel 1 goto fail
call :build_if_stale
popd
if defined problem goto fail

"%java_exe%" "@%root%scripts\java.options" --enable-native-access=ALL-UNNAMED -jar "%root%target\ratelab.jar" %*
exit /b %errorlevel%

:fail
>&2 echo ratelab: %problem%
exit /b 2

rem Cmd cannot compare two dates, so the names, sizes and dates of the sources are compared with those of the last build.
:build_if_stale
set "problem="
set "sources=%TEMP%\ratelab-%RANDOM%-%TIME::=%.txt"
call :list_sources >"%sources%"
if not exist target\launcher.sources goto build
fc /b "%sources%" target\launcher.sources >nul 2>&1
if errorlevel 1 goto build
if exist target\ratelab.jar goto built
:build
set "problem=building needs Maven, and mvn is not on the PATH"
call :find mvn.cmd
if errorlevel 1 goto built
>&2 echo Building RateLab; the first time also downloads its libraries.
if exist target\launcher.sources del target\launcher.sources
set "problem=the build failed; it needs a JDK of version 17 or later"
call mvn.cmd -B -q -Dquick -Dmaven.test.skip -Dstyle.color=never package <nul 1>&2
if errorlevel 1 goto built
set "problem="
copy /y "%sources%" target\launcher.sources >nul
:built
del "%sources%"
exit /b 0

:list_sources
for %%f in (pom.xml presets\* lessons\*) do echo "%%f" %%~zf %%~tf
for /r src\main %%f in (*) do echo "%%f" %%~zf %%~tf
exit /b 0

:find
if "%~$PATH:1"=="" exit /b 1
exit /b 0
