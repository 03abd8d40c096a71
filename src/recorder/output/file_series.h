#pragma once

// The files of a recording: one file, or with rotation a series in which each can be read alone. A series
// takes the numbers after those of any earlier one, and removes only its own files. Failures throw Error.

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

class FileSeries {
 public:
  FileSeries(std::string output, const RotationOptions& rotation, format::Session session);

  format::Writer& writer() { return writer_; }

  // Gives the file its final name. A file that had that name becomes FILE.old.
  void publish();
  bool replaces_a_file() const { return file_ && file_->replaces_a_file(); }

  // Ends the file at `time` and starts the next. Every stream must have ended its part, and none may be
  // inside a heap snapshot.
  void rotate(Nanos time);
  void close(Nanos time);

  uint64_t files() const { return part_; }
  uint64_t size() const;  // Of the files that are kept.

 private:
  std::string name() const;
  void begin_file();

  std::string output_;
  OutputLock lock_{output_};  // Taken before the numbers on disk are read.
  RotationOptions rotation_;
  format::Session session_;
  uint64_t series_;
  uint64_t first_number_;
  uint64_t part_ = 1;
  std::deque<std::pair<std::string, uint64_t>> kept_;  // The earlier files, with their sizes.
  std::optional<OutputFile> file_;
  format::Writer writer_;
  Checkpoint checkpoint_;
};

}  // namespace jitscope::recorder
