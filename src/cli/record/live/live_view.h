#pragma once

// The thread that shows `top --live`. It reads each finished file, and draws the screen or prints a plain
// table. A slow terminal therefore never delays the recorder. To quit, it sends SIGTERM to its own process,
// which the recorder's target handles.

#include <atomic>
#include <optional>
#include <thread>

#include "cli/common/commands.h"
#include "cli/record/live/held_output.h"
#include "cli/record/live/live_text.h"
#include "cli/record/live/screen.h"
#include "recorder/output/finished_files.h"

namespace jitscope::cli {

class LiveView {
 public:
  // Make it before the target starts. It borrows `report`.
  LiveView(const ReportOptions& report, analysis::Granularity granularity, LiveState state);
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;
  ~LiveView();

  // After the last file, the view gives the terminal back. It passes the command's output on until it is
  // destroyed.
  recorder::FinishedFiles& files() { return files_; }

  bool has_quit() const { return has_quit_; }

 private:
  void start();
  void run();
  void step();
  void add(const Descriptor& file);
  void read_keys();
  void quit();
  void draw();
  bool print_table(int fd) const;
  void leave_screen();
  void pass_output_on();

  const ReportOptions& report_;
  LiveTable table_;
  LiveState state_;
  std::optional<HeldOutput> held_;  // These two are empty for plain output.
  std::optional<Screen> screen_;
  bool has_keys_ = false;
  std::atomic<bool> has_quit_ = false;
  recorder::FinishedFiles files_{[this] { start(); }};
  Descriptor end_;  // An eventfd for the destructor.
  std::thread thread_;
};

}  // namespace jitscope::cli
