#pragma once

// Text for people. All that comes from the program passes through analysis::printable here.

#include <string>
#include <string_view>
#include <vector>

#include "format/records.h"

namespace jitscope::cli {

void print_line(std::string_view text = {});
void print_heading(std::string_view text);

// Wrapped, with `lead` before the first line and spaces before the others.
void print_wrapped(std::string_view lead, std::string_view text);

// On stderr, after "jitscope: ".
void print_notice(std::string_view text);
void print_warning(std::string_view text);

std::string duration_text(Nanos time);
std::string size_text(uint64_t bytes);
std::string percent_text(uint64_t part, uint64_t whole);
std::string number_text(uint64_t number);                       // "1,200".
std::string count_text(uint64_t count, std::string_view noun);  // "1 sample", "1,200 samples".

// "src/app.js:12", from the working folder or a package's.
std::string place_text(std::string_view file, uint32_t line);

// As one would type it.
std::string command_text(const std::vector<std::string>& words);

// Cuts the end off a text that is wider than `width`.
std::string shorten(std::string_view text, size_t width);

// A percentage on stderr if that is a terminal, and once the work has proved slow. It goes away at the end.
class ProgressLine {
 public:
  explicit ProgressLine(std::string task);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(double share);

 private:
  std::string task_;
  Nanos next_time_;
  bool is_shown_ = false;
};

class Table {
 public:
  // A heading that starts with '>' aligns its column right.
  explicit Table(const std::vector<std::string>& headings);

  void add(const std::vector<std::string>& cells);
  bool empty() const { return rows_.size() == 1; }
  void print() const;

 private:
  std::vector<bool> right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace jitscope::cli
