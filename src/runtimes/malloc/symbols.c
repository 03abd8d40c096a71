#include "malloc/symbols.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct Request {
  uintptr_t inside;
  const struct SymbolChange* changes;
  size_t count;
};

static const ElfW(Phdr) * segment_at(const struct dl_phdr_info* library, uintptr_t address) {
  for (size_t i = 0; i < library->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &library->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return segment;
  }
  return NULL;
}

/* glibc has relocated the addresses in the dynamic section, and musl has not. */
static uintptr_t table_of(const struct dl_phdr_info* library, long tag) {
  for (size_t i = 0; i < library->dlpi_phnum; ++i) {
    if (library->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    for (const ElfW(Dyn)* entry = (const void*)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag)
        return entry->d_un.d_ptr + (entry->d_un.d_ptr < library->dlpi_addr ? library->dlpi_addr : 0);
    }
  }
  return 0;
}

/* Finds a definition through the GNU hash table, as the loader does. */
static ElfW(Sym) * find_symbol(const struct dl_phdr_info* library, const char* name) {
  const uint32_t* table = (const uint32_t*)table_of(library, DT_GNU_HASH);
  if (table == NULL) return NULL;
  uint32_t hash = 5381;
  for (const char* letter = name; *letter != '\0'; ++letter) hash = hash * 33 + (uint8_t)*letter;
  const uint32_t* buckets = (const uint32_t*)((const ElfW(Addr)*)(table + 4) + table[2]);
  const uint32_t* chain = buckets + table[0];
  ElfW(Sym)* symbols = (ElfW(Sym)*)table_of(library, DT_SYMTAB);
  const char* names = (const char*)table_of(library, DT_STRTAB);
  for (uint32_t i = buckets[hash % table[0]]; i != 0; i = (chain[i - table[1]] & 1) != 0 ? 0 : i + 1) {
    if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && strcmp(names + symbols[i].st_name, name) == 0)
      return &symbols[i];
  }
  return NULL;
}

static int change_if_wanted(struct dl_phdr_info* library, size_t size, void* data) {
  (void)size;
  const struct Request* request = data;
  if (segment_at(library, request->inside) == NULL) return 0;
  const ElfW(Phdr)* segment = segment_at(library, table_of(library, DT_SYMTAB));
  if (segment == NULL || (segment->p_flags & PF_X) != 0) return 1;
  const uintptr_t start = library->dlpi_addr + segment->p_vaddr;
  const size_t offset = start % (size_t)getpagesize();
  /* A tool such as patchelf moves the table to a segment that is writable already. */
  const int is_protected = (segment->p_flags & PF_W) == 0;
  if (is_protected &&
      mprotect((void*)(start - offset), offset + segment->p_memsz, PROT_READ | PROT_WRITE) != 0)
    return 1;
  for (const struct SymbolChange* change = request->changes; change < request->changes + request->count;
       ++change) {
    ElfW(Sym)* symbol = find_symbol(library, change->name);
    /* The loader skips a symbol whose value is 0. */
    if (symbol != NULL)
      symbol->st_value = change->address != NULL ? (uintptr_t)change->address - library->dlpi_addr : 0;
  }
  if (is_protected) mprotect((void*)(start - offset), offset + segment->p_memsz, PROT_READ);
  return 1;
}

void change_symbols(const void* inside, const struct SymbolChange* changes, size_t count) {
  if (count > 0) dl_iterate_phdr(change_if_wanted, &(struct Request){(uintptr_t)inside, changes, count});
}
