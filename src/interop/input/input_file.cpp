#include "interop/input/input_file.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <filesystem>

#include "base/error.h"
#include "format/chunk.h"
#include "format/heap_stream.h"
#include "format/reader.h"
#include "interop/input/heap_import.h"
#include "interop/input/other_formats.h"
#include "perf_files/jitdump_reader.h"

namespace jitscope::interop {
namespace {

using Kind = InputFile::Kind;

Kind kind_of(std::string_view head) {
  if (format::kFileMagic.starts_with(head.substr(0, format::kFileMagic.size()))) return Kind::recording;
  if (perf_files::JitdumpReader::has_magic(head)) return Kind::jitdump;
  const size_t start = head.find_first_not_of("\xef\xbb\xbf \t\r\n");
  const bool is_v8_heap = start != std::string_view::npos && head[start] == '{' &&
                          head.substr(0, 4096).find("\"node_fields\"") != std::string_view::npos;
  const bool is_dart_heap = head.starts_with(kDartHeapMagic) && head.find('\0') != std::string_view::npos;
  return is_v8_heap || is_dart_heap || head.starts_with(format::kHeapStreamMagic) ? Kind::heap_snapshot
                                                                                  : Kind::other;
}

Descriptor copy_to_memory(ByteSource& source) {
  Descriptor copy(memfd_create("recording", MFD_CLOEXEC));
  for (std::string_view bytes; !(bytes = source.peek()).empty(); source.skip(bytes.size())) {
    if (!copy || !write_all(copy.get(), bytes))
      throw Error(fmt::format("cannot keep {} in memory: {}", source.name(), errno_text()));
  }
  return copy;
}

}  // namespace

InputFile::InputFile(const std::string& path) : path_(path) {
  ByteSource source(path, {});
  name_ = source.name();
  const std::string_view head = source.peek();
  if (head.empty()) throw Error(name_ + " is empty");
  kind_ = kind_of(head);
  if (kind_ == Kind::other) refuse_other_format(name_, head);
  if (kind_ == Kind::recording) place_ = format::place_in_series(head);

  std::error_code ignored;
  if (path != "-" && std::filesystem::is_regular_file(path, ignored)) return;
  if (kind_ == Kind::recording) {
    copy_ = copy_to_memory(source);
    path_ = fmt::format("/proc/self/fd/{}", copy_.get());
  } else {
    path_.clear();
    pipe_ = std::move(source);
  }
}

ByteSource InputFile::open(const ByteSource::Progress& progress) {
  if (pipe_) return *std::exchange(pipe_, std::nullopt);
  if (path_.empty()) throw Error(name_ + " can be read only once");
  Descriptor file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error(fmt::format("cannot read {}: {}", name_, errno_text()));
  return {std::move(file), name_, progress};
}

}  // namespace jitscope::interop
