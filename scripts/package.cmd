@echo off
rem Builds an application with its own Java runtime in target\app, on Windows.
setlocal DisableDelayedExpansion
set "java_exe=java"
if defined JAVA_HOME set "java_exe=%JAVA_HOME%\bin\java.exe"
pushd "%~dp0.."
if errorlevel 1 exit /b 2
call .\ratelab.cmd --version >nul
if not errorlevel 1 "%java_exe%" scripts\Package.java
set "status=%errorlevel%"
popd
exit /b %status%
