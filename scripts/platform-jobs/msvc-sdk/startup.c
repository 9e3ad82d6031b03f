// The little of Microsoft's C runtime that is linked into a program or a DLL. The rest is in Wine's ucrtbase.dll.
#include <stdlib.h>
#include <windows.h>

typedef void (*Initialiser)(void);
void _initterm(const Initialiser* first, const Initialiser* end);
int _crt_atexit(Initialiser function);
int _configure_narrow_argv(int mode);
int _initialize_narrow_environment(void);

// The linker sorts sections by the part after the $, so these enclose everybody's entries.
__attribute__((section(".CRT$XCA"))) const Initialiser first_initialiser = NULL;
__attribute__((section(".CRT$XCZ"))) const Initialiser last_initialiser = NULL;
__attribute__((section(".CRT$XLA"))) const PIMAGE_TLS_CALLBACK first_tls_callback = NULL;
__attribute__((section(".CRT$XLZ"))) const PIMAGE_TLS_CALLBACK last_tls_callback = NULL;
__attribute__((section(".tls"))) char _tls_start = 0;
__attribute__((section(".tls$ZZZ"))) char _tls_end = 0;

ULONG _tls_index = 0;
const IMAGE_TLS_DIRECTORY _tls_used = {(ULONG_PTR)&_tls_start, (ULONG_PTR)&_tls_end, (ULONG_PTR)&_tls_index,
                                       (ULONG_PTR)(&first_tls_callback + 1)};
int _fltused = 1;
// Exceptions name their types through it, and never call it.
const void* const type_info_table[1] __asm__("??_7type_info@@6B@") = {NULL};

// GoogleTest turns stack cookies on for itself. They are not checked.
ULONG_PTR __security_cookie = 0x2b992ddfa232;
void __security_check_cookie(ULONG_PTR cookie) {}

// MinGW's headers and its maths name these, for hooks that no program here sets.
int __mingw_initcharmax = 0;
void __mingw_raise_matherr(int kind, const char* function, double first, double second, double result) {}

int atexit(Initialiser function) {
    return _crt_atexit(function);
}

BOOL WINAPI _DllMainCRTStartup(HINSTANCE module, DWORD reason, void* reserved) {
    if (reason == DLL_PROCESS_ATTACH) _initterm(&first_initialiser, &last_initialiser);
    return TRUE;
}

#pragma comment(lib, "ucrtbase")
#pragma comment(lib, "mingwex")
#pragma comment(lib, "probe")
#pragma comment(lib, "vcruntime")
#pragma comment(lib, "msvcprt")

// A DLL has no main.
int main(int count, char** arguments);
int no_main(int count, char** arguments) {
    return EXIT_FAILURE;
}
#pragma comment(linker, "/alternatename:main=no_main")
// MinGW's libraries have their own name for the stack probe.
#pragma comment(linker, "/alternatename:___chkstk_ms=__chkstk")

void mainCRTStartup(void) {
    _configure_narrow_argv(1);
    _initialize_narrow_environment();
    _initterm(&first_initialiser, &last_initialiser);
    exit(main(__argc, __argv));
}
