#pragma once

// Follows the perf map and the jitdump of a process that has no agent, as they appear and grow. It trusts
// only files that belong to the process's user or to ours, and that were written since the process started.
//
// The constructor reads only /proc. The other functions read files, so they run on the output thread.

#include <sys/types.h>

#include <functional>
#include <unordered_set>

#include "base/descriptor.h"
#include "codemap/code_map.h"
#include "format/records.h"
#include "perf_files/jitdump_reader.h"
#include "recorder/output/jitdump_unwinding.h"

namespace jitscope::recorder {

class PerfFileWatch {
 public:
  using Write = std::function<void(const format::ForeignCode&)>;
  using Warn = std::function<void(const std::string&)>;

  PerfFileWatch(pid_t pid, Write write, Warn warn);

  void poll_if_due();
  void poll();

  void send_frame_rules(const JitdumpUnwinding::Send& send) { unwinding_.flush(send); }

  // Reads for the last time. If the process has ended, an incomplete last line or record is final.
  void finish(bool has_ended);

 private:
  struct File {
    std::string path;
    Descriptor descriptor;
    ino_t inode = 0;
    uint64_t offset = 0;
    std::string last_bytes;  // Just before `offset`. They tell a rewritten file from one that grew.
  };

  void open(File& file, const std::string& path);
  void find_jitdump();

  // Calls `restart` before it reads a file from its start again.
  static void read_news(File& file, const std::function<void()>& restart,
                        const std::function<void(std::string_view)>& use);

  void read_line(std::string_view line);
  void read_event(const perf_files::JitdumpEvent& event);

  pid_t pid_;
  pid_t own_pid_;  // As the process sees it.
  Write write_;
  Warn warn_;
  uid_t owner_;
  std::string folder_;  // The process's working directory when it joined.
  Nanos started_;
  Nanos started_unix_;
  Nanos poll_at_ = 0;
  Nanos search_at_ = 0;

  File map_;
  std::string line_;                  // An incomplete last line.
  std::unordered_set<size_t> lines_;  // Hashes of those that were read.
  uint64_t bad_lines_ = 0;

  File dump_;
  perf_files::JitdumpReader reader_;
  CodeMap<format::ForeignCode> dumped_;  // For moves, which have no name.
  JitdumpUnwinding unwinding_;
};

}  // namespace jitscope::recorder
