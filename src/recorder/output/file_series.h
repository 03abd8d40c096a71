#pragma once

#include <deque>
#include <optional>

#include "format/output_file.h"
#include "format/writer.h"
#include "recorder/output/checkpoint.h"
#include "recorder/output/output_lock.h"

namespace jitscope::recorder {

using format::OutputFile;

struct RotationOptions {
  std::optional<Nanos> interval;
  size_t keep = SIZE_MAX;
};

// Where a recording goes: one file, or with rotation a series of files that each open alone. A series takes
// the numbers after those of any earlier one, and removes only files of its own. Failures throw Error.
class FileSeries {
 public:
  FileSeries(std::string output, const RotationOptions& rotation, format::Session session);

  format::Writer& writer() { return writer_; }

  // Gives the file its name, and an earlier one the name FILE.old.
  void publish();
  bool replaces_a_file() const { return file_->replaces_a_file(); }

  // UINT64_MAX while the file cannot end.
  Nanos next_rotation() const;

  // The streams must have ended their part.
  void rotate();
  void close();

  uint64_t files() const { return part_; }
  uint64_t size() const;  // Of those that are still there.

 private:
  std::string name() const;
  void begin_file();

  std::string output_;
  OutputLock lock_{output_};  // Before the numbers on disk are read.
  RotationOptions rotation_;
  format::Session session_;
  uint64_t series_;
  uint64_t first_number_;
  uint64_t part_ = 1;
  std::optional<Nanos> published_at_;                  // Of the first file, whose interval starts then.
  std::deque<std::pair<std::string, uint64_t>> kept_;  // The earlier files, with their sizes.
  std::optional<OutputFile> file_;
  format::Writer writer_;
  Checkpoint checkpoint_;
};

}  // namespace jitscope::recorder
