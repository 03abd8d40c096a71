#pragma once

// Opens an input file, and identifies it by its first bytes.

#include <optional>

#include "analysis/load/byte_source.h"
#include "analysis/load/profile_builder.h"
#include "format/records.h"

namespace jitscope::analysis {

// A file that the user named. It holds no descriptor unless it is a
// pipe, so there can be thousands. Everything here throws Error.
class InputFile {
 public:
  enum class Kind { recording, heap_snapshot, jitdump, other };

  // Says what a file is that is not a recording, given its first bytes. It may throw Error to refuse the
  // file.
  using Identify = Kind (*)(const std::string& name, std::string_view head);

  // "-" is standard input. Without `identify`, the file must be a recording.
  explicit InputFile(const std::string& path, Identify identify = nullptr);

  Kind kind() const { return kind_; }
  const std::string& name() const { return name_; }
  const format::Checkpoint& place_in_series() const { return place_; }

  // Copies a pipe's content into memory, so that it can be opened again. A recording is always kept.
  void keep();

  // From its start.
  ByteSource open(const ByteSource::Progress& progress = {});

  // The result refers to this object. Each call of its `read` makes one pass over the file.
  RecordingFile as_recording();

 private:
  std::string path_;
  std::string name_;
  Kind kind_ = Kind::recording;
  format::Checkpoint place_;
  std::optional<ByteSource> pipe_;
  Descriptor copy_;
};

}  // namespace jitscope::analysis
