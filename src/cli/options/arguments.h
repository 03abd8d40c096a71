#pragma once

// Declares the command line to CLI11. That library is slow to compile, so only this folder and main.cpp
// include it.

#include <CLI/CLI.hpp>

#include "cli/record/commands.h"
#include "cli/record/live/live_top.h"
#include "cli/record/push.h"

namespace jitscope::cli {

struct Arguments {
  recorder::RecordOptions record{.output = kDefaultFile};
  PushOptions push;
  LiveOptions live;
  ReportOptions report;
  TopOptions top;
  CallsOptions calls;
  ObjectOptions objects;
  std::optional<std::string> allocation_rate;    // What follows --allocs=.
  std::optional<std::string> native_interval;    // What follows --native-allocs=.
  std::optional<std::string> snapshot_interval;  // What follows --heap=.
  std::optional<std::string> trace_interval;     // What follows --exact-lifetimes=.
  std::optional<Nanos> shortest_stall;
  HeapOptions heap;
  DiffOptions diff;
  ViewOptions view;
  ExportOptions exporting;
  pid_t pid = 0;
  bool is_final_stop = false;
  std::function<int()> run;
};

// `record`, and the commands that control it.
void add_recording_commands(CLI::App& app, Arguments& arguments);
void add_report_commands(CLI::App& app, Arguments& arguments);

void add_push_options(CLI::App& record, PushOptions& options);

// Call it after the other options of `top`, since it excludes most of them.
void add_live_options(CLI::App& top, Arguments& arguments);

// Takes the command of `top --live -- COMMAND` off the end of `words`.
std::vector<std::string> take_live_command(std::vector<std::string>& words);

CLI::App& add_command(CLI::App& app, Arguments& arguments, const char* name, const char* help,
                      const std::function<int()>& run);

// `name` is the option's, for the error.
Nanos parse_seconds(const std::string& name, const std::string& text);

CLI::Option* add_seconds(CLI::App& command, const std::string& name, const std::string& help,
                         const std::function<void(Nanos)>& store);
CLI::Option* add_min_duration(CLI::App& command, Nanos& duration);

}  // namespace jitscope::cli
