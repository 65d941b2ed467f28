@echo off
rem Tells the OpenCL loader of the driver in this folder, or with /u withdraws it. Run it as an administrator.
setlocal
set "key=HKLM\SOFTWARE\Khronos\OpenCL\Vendors"
if /i "%~1"=="/u" goto withdraw
reg add "%key%" /v "%~dp0weft.dll" /t REG_DWORD /d 0 /f
exit /b %errorlevel%
:withdraw
reg delete "%key%" /v "%~dp0weft.dll" /f
