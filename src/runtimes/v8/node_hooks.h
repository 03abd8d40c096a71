#pragma once

// Follows Node's threads. It hooks the functions of Node's embedding API that start and end the main thread
// and each worker. So it needs no option, variable or script, and it works where addons are forbidden.

#include <atomic>
#include <memory>
#include <string>

#include "v8/engine/command_line.h"
#include "v8/isolate_agent.h"

namespace jitscope::v8 {

struct Process {
  // Joins the recording. Returns whether JavaScript is to be recorded.
  bool join();

  std::string version;
  CommandLine command_line = CommandLine::of_this_process();
  // Why its JavaScript cannot be recorded, or "".
  std::string refusal =
      command_line.builds_snapshot ? "a Node that builds a snapshot can hold no agent" : engine().refusal;
  const Layout* layout = nullptr;

  bool is_attached = false;              // The agent came into a Node that was already running.
  std::atomic<uint64_t> attachment = 0;  // Then the number of the current recording, or 0 between two.
};

// It is never destroyed, since workers can outlive static destructors.
Process& process();

// The isolate that Node runs on one thread.
struct NodeThread {
  static NodeThread& current();

  NodeThread() = default;
  NodeThread(const NodeThread&) = delete;
  NodeThread& operator=(const NodeThread&) = delete;
  ~NodeThread();

  // Creates `env` in the current context. Returns false if that fails.
  bool enter(Environment* node);
  void offer_snapshots() const;
  void end();

  std::unique_ptr<IsolateAgent> agent;
  Environment* environment = nullptr;  // Null until it is loaded.
  NapiEnv* env = nullptr;              // Likewise. It is what an addon would get.
  bool is_starting = false;            // Node has begun to create the environment, and has not loaded it.
  bool has_ended = false;
  uint64_t attachment = 0;         // That `agent` belongs to.
  bool has_unfolded_code = false;  // It has compiled while allocation folding was off.
};

// Returns false if this build of Node cannot be patched.
bool hook_node();

// Makes the process join the recording when Node starts. Returns false if it cannot.
bool hook_start();

}  // namespace jitscope::v8
