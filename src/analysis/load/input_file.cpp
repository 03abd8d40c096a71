#include "analysis/load/input_file.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <filesystem>
#include <istream>

#include "base/error.h"
#include "format/chunk.h"
#include "format/reader.h"

namespace jitscope::analysis {
namespace {

Descriptor copy_to_memory(ByteSource& source) {
  Descriptor copy(memfd_create("recording", MFD_CLOEXEC));
  for (std::string_view bytes; !(bytes = source.peek()).empty(); source.skip(bytes.size())) {
    if (!copy || !write_all(copy.get(), bytes))
      throw Error(fmt::format("cannot keep {} in memory: {}", source.name(), errno_text()));
  }
  return copy;
}

class SourceBuffer final : public std::streambuf {
 public:
  explicit SourceBuffer(ByteSource source) : source_(std::move(source)) {}

 private:
  int_type underflow() override {
    source_.skip(egptr() - eback());
    setg(nullptr, nullptr, nullptr);
    const std::string_view bytes = source_.peek();
    char* start = const_cast<char*>(bytes.data());
    setg(start, start, start + bytes.size());
    return bytes.empty() ? traits_type::eof() : traits_type::to_int_type(*start);
  }

  ByteSource source_;
};

}  // namespace

InputFile::InputFile(const std::string& path, Identify identify) : path_(path) {
  ByteSource source(path, {});
  name_ = source.name();
  const std::string_view head = source.peek();
  if (head.empty()) throw Error(name_ + " is empty");
  if (identify == nullptr || format::kFileMagic.starts_with(head.substr(0, format::kFileMagic.size()))) {
    place_ = format::place_in_series(head);
  } else {
    kind_ = identify(name_, head);
  }

  std::error_code ignored;
  if (path != "-" && std::filesystem::is_regular_file(path, ignored)) return;
  path_.clear();
  pipe_ = std::move(source);
  if (kind_ == Kind::recording) keep();
}

void InputFile::keep() {
  if (!pipe_) return;
  copy_ = copy_to_memory(*pipe_);
  pipe_.reset();
  path_ = fmt::format("/proc/self/fd/{}", copy_.get());
}

ByteSource InputFile::open(const ByteSource::Progress& progress) {
  if (pipe_) return *std::exchange(pipe_, std::nullopt);
  if (path_.empty()) throw Error(name_ + " can be read only once");
  Descriptor file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error(fmt::format("cannot read {}: {}", name_, errno_text()));
  return {std::move(file), name_, progress};
}

RecordingFile InputFile::as_recording() {
  return {name_, [this](format::RecordHandler& handler) {
            SourceBuffer buffer(open());
            std::istream input(&buffer);
            return format::read_recording(input, name_, handler);
          }};
}

}  // namespace jitscope::analysis
