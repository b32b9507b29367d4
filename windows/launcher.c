/* vttgrid.exe: the icon to click, and the command. It runs program\python.exe with its own arguments.
   A batch file cannot do this job, since cmd.exe would act on the & and % in a dropped file's name. */

#include <conio.h>
#include <shlwapi.h>
#include <stdio.h>
#include <windows.h>

#define LONGEST_LINE 32768 /* of a path or a command, in Windows */

static volatile BOOL was_interrupted;

/* Python gets the same Ctrl-C, and is given time to tidy up. */
static BOOL WINAPI note_interrupt(DWORD event) {
    was_interrupted = TRUE;
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

static BOOL is_console(DWORD stream) {
    DWORD mode;
    return GetConsoleMode(GetStdHandle(stream), &mode);
}

/* After a double click or a drop, no shell shares the window, and it closes when we end. */
static BOOL has_own_window(void) {
    DWORD processes[2];
    return GetConsoleProcessList(processes, 2) == 1 && is_console(STD_INPUT_HANDLE) && is_console(STD_ERROR_HANDLE);
}

/* Python ends if we are killed. A browser that it has started does not. */
static void tie_to_us(HANDLE process) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process);
}

static DWORD run_python(const wchar_t *arguments) {
    static wchar_t folder[LONGEST_LINE], python[2 * LONGEST_LINE], command[4 * LONGEST_LINE];
    GetModuleFileNameW(NULL, folder, LONGEST_LINE);
    *wcsrchr(folder, L'\\') = 0;
    swprintf(python, ARRAYSIZE(python), L"%ls\\program\\python.exe", folder);
    swprintf(command, ARRAYSIZE(command), L"\"%ls\" -m converter %ls", python, arguments);

    if (!PathFileExistsW(python)) { /* a double click inside a zip unpacks only the one file */
        fputs("vttgrid.exe needs the folder 'program' beside it.\n"
              "Right-click the zip, choose Extract All, and open vttgrid.exe in the new folder.\n", stderr);
        return 1;
    }
    STARTUPINFOW startup;
    PROCESS_INFORMATION child;
    GetStartupInfoW(&startup);
    if (!CreateProcessW(python, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
        fprintf(stderr, "Windows would not start program\\python.exe (error %lu).\n"
                        "Unpack the zip again, and see that no virus scanner has blocked that file.\n", GetLastError());
        return 1;
    }
    tie_to_us(child.hProcess);
    WaitForSingleObject(child.hProcess, INFINITE);
    DWORD status = 1;
    GetExitCodeProcess(child.hProcess, &status);
    return status;
}

int main(void) {
    const BOOL is_own_window = has_own_window();
    if (is_own_window) {
        SetConsoleTitleW(L"vttgrid - close this window to stop it");
        fputs("Starting vttgrid...\n", stderr); /* a virus scanner can make the first start slow */
    }
    SetConsoleCtrlHandler(note_interrupt, TRUE);

    const wchar_t *arguments = PathGetArgsW(GetCommandLineW());
    arguments += wcsspn(arguments, L" \t");
    const DWORD status = run_python(*arguments ? arguments : L"open");

    if (status != 0 && is_own_window && !was_interrupted) {
        SetConsoleTitleW(L"vttgrid has stopped");
        fputs("\nvttgrid has stopped. Press any key to close this window.\n", stderr);
        fflush(stderr);
        FlushConsoleInputBuffer(GetStdHandle(STD_INPUT_HANDLE));
        _getch();
    }
    return status;
}
