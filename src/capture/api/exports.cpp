// A process can hold several copies of the library: a host's static one, say, and the shared one of an agent.
// They must act as one. Each carries an ELF note that leads to its table of functions. The first to be
// initialised becomes the primary, and the others fill their tables from its table.

#include <dlfcn.h>
#include <link.h>

#include <span>

#include "capture/api/api.h"
#include "capture/api/process.h"

namespace jitscope::api {

struct Table {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration.
#define JITSCOPE_MEMBER(result, name, parameters, arguments) result(*name) parameters = api::name;
  JITSCOPE_FUNCTIONS(JITSCOPE_MEMBER)
};

struct Copy {
  uint64_t is_primary = 0;
  uint64_t table_size = sizeof(Table);
  Table table;
};

}  // namespace jitscope::api

extern "C" {
__attribute__((used, visibility("hidden"))) constinit jitscope::api::Copy jitscope_this_copy;
}

// The note's content is the distance from itself to the Copy.
asm(R"(
  .pushsection .note.jitscope, "a", @note
  .balign 4
  .long 9, 4, 1
  .asciz "jitscope"
  .balign 4
  .long jitscope_this_copy - .
  .popsection
)");

namespace jitscope::api {
namespace {

const Copy* copy_in(const char* notes, size_t size) {
  constexpr std::string_view kOwner("jitscope\0", 9);
  const auto padded = [](size_t length) { return (length + 3) & ~size_t{3}; };
  for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= size;) {
    const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes + offset);
    const char* owner = notes + offset + sizeof note;
    const char* content = owner + padded(note.n_namesz);
    offset = content + padded(note.n_descsz) - notes;
    if (offset <= size && note.n_descsz == sizeof(int32_t) &&
        std::string_view(owner, note.n_namesz) == kOwner) {
      return reinterpret_cast<const Copy*>(content + *reinterpret_cast<const int32_t*>(content));
    }
  }
  return nullptr;
}

struct Search {
  const Copy* primary = nullptr;
  const char* own_object = "";
};

int visit_object(dl_phdr_info* object, size_t /*size*/, void* data) {
  auto& search = *static_cast<Search*>(data);
  for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || segment.p_align > 4) continue;
    const Copy* copy =
        copy_in(reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz);
    if (copy == &jitscope_this_copy) search.own_object = object->dlpi_name;
    if (copy != nullptr && copy->is_primary != 0) search.primary = copy;
  }
  return 0;
}

// The loader runs these one at a time, and this one before the host's own.
__attribute__((constructor(101))) void choose_primary() {
  Search search;
  dl_iterate_phdr(visit_object, &search);
  if (search.primary != nullptr) {
    std::memcpy(&jitscope_this_copy.table, &search.primary->table,
                std::min(search.primary->table_size, sizeof(Table)));
    __atomic_store_n(&jitscope_may_trace, 1, __ATOMIC_RELAXED);  // Only the primary knows.
    return;
  }
  jitscope_this_copy.is_primary = 1;
  // A plugin with the static library must stay loaded, as the shared library does.
  if (*search.own_object != '\0') dlopen(search.own_object, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  watch_for_forks();
}

}  // namespace
}  // namespace jitscope::api

#define JITSCOPE_EXPORT(result, name, parameters, arguments) \
  result jitscope_##name parameters {                        \
    if (jitscope_this_copy.is_primary != 0) [[likely]]       \
      return jitscope::api::name arguments;                  \
    return jitscope_this_copy.table.name arguments;          \
  }
JITSCOPE_FUNCTIONS(JITSCOPE_EXPORT)
