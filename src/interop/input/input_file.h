#pragma once

#include <optional>

#include "format/records.h"
#include "interop/io/byte_source.h"

namespace jitscope::interop {

// A file that the user named, and what its first bytes say that it is. It holds no descriptor unless it is a
// pipe, so there can be thousands. Everything here throws Error.
class InputFile {
 public:
  enum class Kind { recording, heap_snapshot, jitdump, other };

  // "-" is standard input.
  explicit InputFile(const std::string& path);

  Kind kind() const { return kind_; }
  const std::string& name() const { return name_; }
  const format::Checkpoint& place_in_series() const { return place_; }

  // From its start. A recording can be opened again even if it came through a pipe; nothing else can.
  ByteSource open(const ByteSource::Progress& progress = {});

 private:
  std::string path_;
  std::string name_;
  Kind kind_ = Kind::other;
  format::Checkpoint place_;
  std::optional<ByteSource> pipe_;
  Descriptor copy_;
};

}  // namespace jitscope::interop
