/* The header is plain C99, and a C program links and runs. */
#include <underfoot.h>

int main(void) {
    return uf_last_error()[0] == '\0' ? 0 : 1;
}
