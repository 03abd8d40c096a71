// The exported functions of the C API.
//
// A process can hold several copies of the library, such as a host's static copy and an agent's shared one,
// and they must act as one. Each copy has an ELF note that points to its function table. The first copy to be
// initialised becomes the primary, and the others forward every call to it.
//
// Only copies of the same release share a table. A copy that finds a primary of another release refuses to
// record, because the two would compete for the sample signal.

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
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
  uint64_t is_primary = 0;  // Copies of other releases read this field, and no other.
  Table table;
};

}  // namespace jitscope::api

extern "C" {
__attribute__((used, visibility("hidden"))) constinit jitscope::api::Copy jitscope_this_copy;
}

#define JITSCOPE_QUOTE(text) #text
#define JITSCOPE_VALUE_OF(macro) JITSCOPE_QUOTE(macro)

// The note's content is a NoteContent.
// clang-format off
asm(R"(
  .pushsection .note.jitscope, "a", @note
  .balign 4
  .long 9, 8, 1
  .asciz "jitscope"
  .balign 4
  .long jitscope_this_copy - .
  .short )" JITSCOPE_VALUE_OF(JITSCOPE_VERSION_MAJOR) ", " JITSCOPE_VALUE_OF(JITSCOPE_VERSION_MINOR) R"(
  .popsection
)");
// clang-format on

namespace jitscope::api {
namespace {

// The notes of libjitscope.so.0 end after `offset`, and its copies skip a note of any other size.
struct NoteContent {
  int32_t offset = 0;  // From this field to the Copy.
  uint16_t major_version = 0;
  uint16_t minor_version = 0;
};

struct FoundCopy {
  const Copy* copy = nullptr;
  bool is_same_release = false;
};

constinit bool found_other_release = false;

FoundCopy copy_in(const char* notes, size_t size) {
  constexpr std::string_view kOwner("jitscope\0", 9);
  const auto padded = [](size_t length) { return (length + 3) & ~size_t{3}; };
  for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= size;) {
    const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes + offset);
    const char* owner = notes + offset + sizeof note;
    const char* content = owner + padded(note.n_namesz);
    offset = content + padded(note.n_descsz) - notes;
    if (offset > size || note.n_descsz < sizeof(int32_t) || std::string_view(owner, note.n_namesz) != kOwner)
      continue;
    NoteContent found;
    std::memcpy(static_cast<void*>(&found), content, std::min<size_t>(note.n_descsz, sizeof found));
    return {reinterpret_cast<const Copy*>(content + found.offset),
            found.major_version == JITSCOPE_VERSION_MAJOR && found.minor_version == JITSCOPE_VERSION_MINOR};
  }
  return {};
}

struct Search {
  const Copy* primary = nullptr;
  bool has_other_release = false;
  const char* own_object = "";
};

int visit_object(dl_phdr_info* object, size_t /*size*/, void* data) {
  auto& search = *static_cast<Search*>(data);
  for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || segment.p_align > 4) continue;
    const auto [copy, is_same_release] =
        copy_in(reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz);
    if (copy == &jitscope_this_copy) search.own_object = object->dlpi_name;
    if (copy == nullptr || copy->is_primary == 0) continue;
    if (is_same_release) search.primary = copy;
    if (!is_same_release) search.has_other_release = true;
  }
  return 0;
}

// The loader runs these one at a time, and this one before the host's own.
__attribute__((constructor(101))) void choose_primary() {
  Search search;
  dl_iterate_phdr(visit_object, &search);
  if (search.primary != nullptr) {
    jitscope_this_copy.table = search.primary->table;
    __atomic_store_n(&jitscope_may_trace, 1, __ATOMIC_RELAXED);  // Only the primary knows.
    return;
  }
  jitscope_this_copy.is_primary = 1;
  found_other_release = search.has_other_release;
  // A plugin with the static library must stay loaded, as the shared library does.
  if (*search.own_object != '\0') dlopen(search.own_object, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  watch_for_forks();
}

}  // namespace

bool has_other_release() { return found_other_release; }

}  // namespace jitscope::api

// No part of the C API: the code that `record --pid` puts into a process calls it.
extern "C" JITSCOPE_API void jitscope_serve_attach(int socket);

#define JITSCOPE_EXPORT(result, name, parameters, arguments) \
  result jitscope_##name parameters {                        \
    if (jitscope_this_copy.is_primary != 0) [[likely]]       \
      return jitscope::api::name arguments;                  \
    return jitscope_this_copy.table.name arguments;          \
  }
JITSCOPE_FUNCTIONS(JITSCOPE_EXPORT)
