#pragma once

// The files of a recording, each of which can be read alone. Rotation makes files that join up again. Between
// close() and open() records go to no file, and only keep the checkpoint current. Only the recording's own
// files are ever removed. Failures throw Error.

#include <deque>
#include <optional>
#include <span>

#include "format/output_file.h"
#include "format/writer.h"
#include "recorder/output/checkpoint.h"
#include "recorder/output/finished_files.h"

namespace jitscope::recorder {

using format::OutputFile;

struct RotationOptions {
  std::optional<Nanos> interval;
  size_t keep = SIZE_MAX;
  FinishedFiles* finished = nullptr;  // It gets each file that is complete.
};

class FileSeries {
 public:
  // A file with an empty name is kept in memory, for RotationOptions::finished alone.
  FileSeries(const std::string& name, const RotationOptions& rotation, format::Session session);

  format::Writer& writer() { return writer_; }

  // Gives the file its final name. A file that had that name becomes FILE.old.
  void publish();
  bool replaced_a_file() const { return replaced_a_file_; }

  // Ends the file at `time`, if one is open. Every stream must have ended its part, and none may be inside a
  // heap snapshot. `warnings` are for this file alone.
  void close(Nanos time, std::span<const std::string> warnings = {});

  // Call it straight after close() if another file may follow. A recording that is not rotated does not pay
  // for a checkpoint until then, when it reads its first file back.
  void keep_checkpoint();

  // Starts a file that does not continue the last one.
  void open(const std::string& name, Nanos time);

  // Ends the file and starts one that continues it.
  void rotate(const std::string& name, Nanos time);

  // Ends the first file, renames it to FILE.paused, and starts another in its place.
  void start_again(Nanos time);

  uint64_t files() const { return files_; }
  uint64_t size() const;  // Of the files that are kept.

 private:
  void create(const std::string& name);
  void begin_file();
  void begin_next(const std::string& name, Nanos time);

  RotationOptions rotation_;
  format::Session session_;
  format::Checkpoint place_;
  uint64_t files_ = 0;
  std::deque<std::pair<std::string, uint64_t>> kept_;  // The earlier files, with their sizes.
  std::string name_;
  Descriptor memory_;
  std::optional<OutputFile> file_;
  bool replaced_a_file_ = false;
  Descriptor closed_;  // These two are for keep_checkpoint().
  std::set<std::string> passing_warnings_;
  bool has_checkpoint_;
  Checkpoint checkpoint_;
  format::Writer writer_;
};

}  // namespace jitscope::recorder
