// Linked into each user's kernel, in place of the C library's standard output. What a kernel prints
// goes to standard error, so that it cannot get into a report.
#include <stdarg.h>
#include <stdio.h>

// The linker's --wrap gives these their names.
// NOLINTBEGIN(*-reserved-*identifier)
FILE *__wrap_stdout;

__attribute__((constructor)) static void redirect(void) {
    __wrap_stdout = stderr;
}

int __wrap_vprintf(const char *format, va_list arguments) {
    return vfprintf(stderr, format, arguments);
}

int __wrap_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = vfprintf(stderr, format, arguments);
    va_end(arguments);
    return count;
}

int __wrap_puts(const char *text) {
    return fprintf(stderr, "%s\n", text);
}

int __wrap_putchar(int character) {
    return fputc(character, stderr);
}
// NOLINTEND(*-reserved-*identifier)
