/* Changes to the dynamic symbol tables in memory, which decide what later lookups find. */
#ifndef JITSCOPE_MALLOC_SYMBOLS_H
#define JITSCOPE_MALLOC_SYMBOLS_H

#include <stddef.h>

struct SymbolChange {
  const char* name;
  const void* address; /* Null hides the symbol. */
};

/* Applies the changes to the library that contains `inside`. It does nothing if the table shares its pages
 * with code. */
void change_symbols(const void* inside, const struct SymbolChange* changes, size_t count);

#endif
