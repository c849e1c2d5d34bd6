/* What a Rust program for Windows takes from the static part of Microsoft's C runtime. The rest
   comes from the system's ucrtbase.dll, which Wine has. */

typedef void (*Hook)(void);
#define IN_SECTION(name) __attribute__((section(name), used))

int main(int, char **);
void exit(int);

/* The linker sorts the parts of a section by what follows the $, so these enclose Rust's own. */
IN_SECTION(".tls") char thread_data_begin;
IN_SECTION(".tls$ZZZ") char thread_data_end;
IN_SECTION(".CRT$XLA") const Hook thread_hooks_begin = 0;
IN_SECTION(".CRT$XLZ") const Hook thread_hooks_end = 0;

unsigned _tls_index;

/* IMAGE_TLS_DIRECTORY64, which the linker finds by this name. */
const struct {
  const void *data_begin, *data_end, *index, *hooks;
  unsigned zero_fill, characteristics;
} _tls_used = {&thread_data_begin, &thread_data_end, &_tls_index, &thread_hooks_begin + 1, 0, 0};

/* Code with floating point refers to the first and a panic to the second. Neither is read. */
int _fltused;
void *type_info_table;

/* As `#pragma comment(lib, "maths")` would, which GCC lacks. */
__asm__(".section .drectve\n.ascii \" /defaultlib:maths\"\n.text");

void mainCRTStartup(void) {
  /* Rust asks Windows for the arguments itself. */
  exit(main(0, 0));
}
