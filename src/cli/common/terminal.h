#pragma once

// Prints lines, tables and progress to the terminal. Control characters are escaped here, so text from the
// profiled program cannot drive the terminal.

#include <string>
#include <string_view>
#include <vector>

#include "analysis/model/amount_text.h"

namespace jitscope::symbols {
struct Function;
}

namespace jitscope::cli {

using analysis::amount_text;
using analysis::count_text;
using analysis::duration_text;
using analysis::number_text;
using analysis::percent_text;
using analysis::size_text;

void print_line(std::string_view text = {});
void print_heading(std::string_view text);

// Wrapped, with `lead` before the first line and spaces before the others.
void print_wrapped(std::string_view lead, std::string_view text);

// On stderr, after "jitscope: ".
void print_notice(std::string_view text);
void print_warning(std::string_view text);

// "src/app.js:12", from the working folder or a package's.
std::string place_text(std::string_view file, uint32_t line);
// The same for a function. A binary is shown without its folder.
std::string place_text(const symbols::Function& function);

// A command line, quoted for a shell.
std::string command_text(const std::vector<std::string>& words);

// The same, without the program's folder.
std::string short_command_text(std::vector<std::string> words);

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
