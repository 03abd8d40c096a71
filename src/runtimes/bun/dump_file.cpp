#include "bun/dump_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <jitscope/jitscope.hpp>
#include <string_view>
#include <utility>

#include "bun/code_name.h"
#include "bun/dump_option.h"
#include "common/guard.h"
#include "common/imports.h"
#include "perf_files/jitdump_reader.h"

namespace jitscope::bun {
namespace {

// The kernel never gives out so large a descriptor.
constexpr int kDump = INT_MAX;

void announce(const perf_files::JitdumpEvent& event) {
  const CodeName name = parse_code_name(event.name);
  const jitscope_code code{.struct_size = sizeof code,
                           .start = event.code.start,
                           .size = event.code.size,
                           .kind = name.kind,
                           .tier = text(name.tier),
                           .function = {.name = text(name.name), .file = text(name.file)}};
  jitscope_code_added(&code);
  static bool has_warned = false;
  if (name.is_from_cache && !std::exchange(has_warned, true)) {
    jitscope_warn(
        "functions shown as \"(cached)\" came from a bytecode cache, for which Bun gives no names. Record "
        "with "
        "NODE_DISABLE_COMPILE_CACHE=1, or build without --bytecode");
  }
}

// The engine makes its dump as "jit-TID-PID-XXXXXX.dump" in the temporary folder.
int on_mkostemps(char* path, int suffix_size, int flags) {
  const std::string_view name(path);
  const bool is_dump = name.substr(name.rfind('/') + 1).starts_with("jit-") && name.ends_with("XXXXXX.dump");
  return is_dump ? kDump : mkostemps(path, suffix_size, flags);
}

// The engine maps its dump only to show it to perf. Its first executable mapping is the pool for generated
// code, which it makes once it has its options.
void* on_mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  if (file == kDump) return mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if ((protection & PROT_EXEC) != 0) runtimes::guard(stop_asking);
  return mmap(address, size, protection, flags, file, offset);
}

// The engine holds a lock while it writes to its dump.
ssize_t on_write(int file, const void* bytes, size_t size) {
  if (file != kDump) return write(file, bytes, size);
  runtimes::guard([&] {
    static auto& reader = *new perf_files::JitdumpReader;  // The writer can outlive static destructors.
    reader.feed({static_cast<const char*>(bytes), size}, announce);
    if (!reader.fault().empty())
      jitscope_warn(
          ("some code is not named, since Bun's jitdump cannot be read: " + reader.fault()).c_str());
  });
  return static_cast<ssize_t>(size);
}

int on_fsync(int file) { return file == kDump ? 0 : fsync(file); }

}  // namespace

void receive_jitdump(const void* inside) {
  runtimes::replace_import(inside, "write", on_write);
  runtimes::replace_import(inside, "fsync", on_fsync);
  runtimes::replace_import(inside, "mmap", on_mmap);
  runtimes::replace_import(inside, "mmap64", on_mmap);
  runtimes::replace_import(inside, "mkostemps", on_mkostemps);
}

}  // namespace jitscope::bun
