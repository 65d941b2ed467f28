@echo off
rem Tells the OpenCL loader of the driver in this folder, or with /u withdraws it. Run it as an administrator.
setlocal
set "key=HKLM\SOFTWARE\Khronos\OpenCL\Vendors"
rem The drivers of 32-bit programs are in a view of their own, which 64-bit Windows keeps under WOW6432Node.
set "bits=64"
if /i "%~1"=="/u" goto withdraw
reg add "%key%" /v "%~dp0weft.dll" /t REG_DWORD /d 0 /f /reg:%bits%
exit /b %errorlevel%
:withdraw
reg delete "%key%" /v "%~dp0weft.dll" /f /reg:%bits%
