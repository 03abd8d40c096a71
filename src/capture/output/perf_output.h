#pragma once

// Writes a perf map or a jitdump while the program runs. Threads queue their code events in a bounded buffer,
// and the output's thread writes them.

#include "capture/code/code_events.h"
#include "capture/output/output.h"

namespace jitscope::capture {

class PerfOutput final : public Output, private CodeListener {
 public:
  enum class Format { perf_map, jitdump };

  // Throws std::system_error.
  PerfOutput(std::unique_ptr<Stream> target, Format format, size_t buffer_size, WaitPolicy wait_policy);

 private:
  void connect() override;
  void write_until_stopped() override;
  void release() noexcept override;
  uint64_t lost() const override { return lost_; }

  bool on_added(const AddedCode& code) override;
  bool on_moved(const format::CodeMoved& move, const KeptCode* code) override;
  // Neither format has a record for removed code.
  bool on_removed(const format::CodeRemoved& /*range*/) override { return true; }

  bool put(std::string_view records);
  bool drop();
  void stop_listening();

  Format format_;
  size_t buffer_size_;
  uint32_t pid_;
  void* marker_ = nullptr;

  // Guarded by `mutex_`.
  WaitPolicy wait_policy_;
  std::string queued_;
  uint64_t lost_ = 0;
  bool is_stalled_ = false;
  bool is_closing_ = false;
};

}  // namespace jitscope::capture
