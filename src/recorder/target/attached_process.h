#pragma once

// A target that was running before we started. We start a thread in it, and send that thread our library, the
// agent and the session. SIGINT, SIGTERM and SIGHUP end the recording, and are not passed on.

#include <optional>
#include <string>
#include <vector>

#include "recorder/target/agents.h"
#include "recorder/target/attach/confined_files.h"
#include "recorder/target/attach/process_image.h"
#include "recorder/target/interruption.h"
#include "recorder/target/process_watch.h"
#include "recorder/target/target.h"

namespace jitscope::recorder {

// The agent for the engine that the process has loaded, or null.
const Agent* agent_for(const ProcessImage& image);

class AttachedProcess final : public Target {
 public:
  // Only looks at the process. Throws Error if it cannot be attached to. With `trust_seccomp`, a seccomp
  // filter that we cannot read is taken to be harmless.
  explicit AttachedProcess(pid_t pid, bool trust_seccomp = false);

  const Agent* agent() const { return agent_; }

  std::vector<std::string> command_line() const override;
  bool is_attached() const override { return true; }
  void start(const capture::SessionVariable& session) override;
  Visit take_visit() override { return std::move(visit_); }

  pid_t pid() const override { return pid_; }
  bool has_ended() override { return watch_.has_ended(); }
  std::optional<int> wait_status() const override { return watch_.wait_status(); }
  std::optional<Nanos> cpu_time() const override { return std::nullopt; }
  bool was_interrupted() const override { return false; }
  bool take_request_to_detach() override { return interruption_ && interruption_->take(); }
  int request_fd() const override { return interruption_ ? interruption_->fd() : -1; }
  std::string why_nothing_joined() const override;

 private:
  void hand_over(const capture::SessionVariable& session);

  pid_t pid_;
  bool trust_seccomp_;
  ProcessWatch watch_;
  std::optional<ProcessImage> image_;
  const Agent* agent_ = nullptr;
  std::optional<ConfinedFiles> files_;
  Visit visit_;
  std::optional<Interruption> interruption_;
};

}  // namespace jitscope::recorder
