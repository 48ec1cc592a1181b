// <string.h>, and from <stdlib.h> sorting and random numbers. memcpy, memmove and memset are the
// device's.
#include "frontends/opencl/library/runtime/runtime.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int memcmp(const void *a, const void *b, size_t bytes) {
    const unsigned char *left = a, *right = b;
    for (size_t i = 0; i < bytes; i++)
        if (left[i] != right[i])
            return left[i] - right[i];
    return 0;
}

int strncmp(const char *a, const char *b, size_t most) {
    for (size_t i = 0; i < most; i++)
        if (a[i] != b[i] || !a[i])
            return (unsigned char)a[i] - (unsigned char)b[i];
    return 0;
}

int strcmp(const char *a, const char *b) {
    return strncmp(a, b, SIZE_MAX);
}

void *memchr(const void *start, int value, size_t bytes) {
    unsigned char *at = (unsigned char *)start;
    for (size_t i = 0; i < bytes; i++)
        if (at[i] == (unsigned char)value)
            return at + i;
    return NULL;
}

char *strchr(const char *text, int letter) {
    return memchr(text, letter, strlen(text) + 1);
}

char *strcpy(char *to, const char *from) {
    return memcpy(to, from, strlen(from) + 1);
}

char *strncpy(char *to, const char *from, size_t bytes) {
    for (size_t i = 0; i < bytes; i++, from += *from != 0)
        to[i] = *from;
    return to;
}

char *strcat(char *to, const char *from) {
    memcpy(to + strlen(to), from, strlen(from) + 1);
    return to;
}

static void swap_elements(char *a, char *b, size_t size) {
    uint64_t held;
    for (size_t done = 0; done < size; done += sizeof held) {
        size_t bytes = size - done < sizeof held ? size - done : sizeof held;
        memcpy(&held, a + done, bytes);
        memcpy(a + done, b + done, bytes);
        memcpy(b + done, &held, bytes);
    }
}

typedef int Comparison(const void *a, const void *b);

static void sift_down(char *heap_start, size_t parent, size_t count, size_t size,
                      Comparison *compare) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count &&
            compare(heap_start + child * size, heap_start + (child + 1) * size) < 0)
            child++;
        if (compare(heap_start + parent * size, heap_start + child * size) >= 0)
            return;
        swap_elements(heap_start + parent * size, heap_start + child * size, size);
    }
}

// A heap sort, which needs neither a stack nor memory.
void qsort(void *elements, size_t count, size_t size, Comparison *compare) {
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(elements, parent, count, size, compare);
    for (; count > 1; count--) {
        swap_elements(elements, (char *)elements + (count - 1) * size, size);
        sift_down(elements, 0, count - 1, size, compare);
    }
}

// A counter whose bits are mixed by two multiplications.
int rand_r(unsigned *seed) {
    unsigned bits = *seed += 0x9e3779b9U;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return (int)((bits ^ bits >> 16) & RAND_MAX);
}

static unsigned random_seed = 1;

void srand(unsigned seed) {
    random_seed = seed;
}

int rand(void) {
    return rand_r(&random_seed);
}
