#pragma once

// The half of the recorder that may be slow. A second thread reads binaries, source maps and perf files,
// compresses the records and writes the files, so that the draining thread does none of that.
//
// The draining thread makes all calls. They only add to a RecordQueue, and take effect in order. When that
// queue is full they wait, the processes' rings fill, and the processes count what they drop. Once the output
// has failed, any call that adds to the queue may throw the Error.

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "recorder/output/file_names.h"
#include "recorder/output/file_series.h"
#include "recorder/output/perf_file_watch.h"
#include "recorder/output/record_queue.h"
#include "symbols/annotator.h"

namespace jitscope::recorder {

struct OutputSummary {
  std::vector<std::string> warnings;  // Without repeats.
  uint64_t size = 0;                  // Of all files that are kept.
  uint64_t files = 0;                 // That were written.
  bool replaced_a_file = false;
};

class OutputThread {
 public:
  // Opens the output on the calling thread, and throws Error if it cannot be written. With an empty
  // `output`, the files are kept in memory for RotationOptions::finished.
  OutputThread(const std::string& output, const RotationOptions& rotation, format::Session session,
               size_t ring_size);

  void start();

  format::RecordSink& records() { return queue_; }

  // Both add a line to the summary. warn() also stores it in the recording.
  void warn(std::string message);
  void tell_user(std::string message);

  // The result may be used only in a task.
  std::shared_ptr<PerfFileWatch> watch_perf_files(uint32_t stream, pid_t pid);
  void post(RecordQueue::Task task) { queue_.post(std::move(task)); }

  // As in FileSeries.
  void publish();
  void rotate(Nanos time);
  void end_file(std::vector<std::string> warnings);
  void keep_checkpoint();
  void open_file();  // It does nothing if one is open.
  void start_again();

  bool is_open() const { return is_open_; }
  bool is_rotated() const { return rotation_.interval.has_value(); }
  bool can_have_more_files() const { return names_.can_advance(); }
  const std::string& file_name() const { return names_.current(); }  // Of the open file, or else the last.

  // Call after each pass over the rings. It hands over and flushes at their intervals.
  void end_pass();

  // When end_pass() should be called at the latest. That is never if all records have been flushed.
  Nanos next_flush() const;

  // Asks for all records so far to be written. has_flushed() tells from the result whether they have been.
  uint64_t flush();
  bool has_flushed(uint64_t ticket) const { return flushes_done_ >= ticket; }

  // Ends the file, and waits until it is written.
  void close();

  // Waits for the thread to end. Call it last, whether or not the output has failed.
  OutputSummary summary();

 private:
  // These run on the output thread. The first returns false for a repeat.
  bool add_warning(const std::string& message);
  void write_warning(const std::string& message);

  const RotationOptions rotation_;
  FileNames names_;
  bool is_open_ = true;

  // The output thread owns these while it runs.
  FileSeries files_;
  symbols::Annotator annotator_;
  std::vector<std::string> warnings_;
  std::atomic<uint64_t> flushes_done_ = 0;

  uint64_t flushes_asked_ = 0;
  uint64_t flushed_entries_ = 0;
  Nanos flush_at_ = 0;
  Nanos hand_over_at_ = 0;
  RecordQueue queue_;  // Last, so that the thread ends before what it uses is destroyed.
};

}  // namespace jitscope::recorder
