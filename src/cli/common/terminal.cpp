#include "cli/common/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "analysis/model/text.h"
#include "base/clock.h"
#include "symbols/symbolizer.h"

namespace jitscope::cli {
namespace {

using analysis::printable;

constexpr size_t kWrapWidth = 100;
constexpr size_t kMaxColumnWidth = 48;  // A longer cell pushes only its own row.

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }
size_t width_of(std::string_view text) { return std::count_if(text.begin(), text.end(), starts_character); }

void put(FILE* stream, std::string_view text, const char* style = nullptr) {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool styled = style != nullptr && isatty(fileno(stream)) != 0 &&
                      (no_color == nullptr || *no_color == '\0') &&
                      (terminal == nullptr || std::string_view(terminal) != "dumb");
  const std::string line =
      styled ? fmt::format("\x1b[{}m{}\x1b[0m\n", style, text) : fmt::format("{}\n", text);
  std::fwrite(line.data(), 1, line.size(), stream);
}

}  // namespace

void print_line(std::string_view text) { put(stdout, printable(text)); }
void print_heading(std::string_view text) { put(stdout, printable(text), "1"); }
void print_notice(std::string_view text) { put(stderr, "jitscope: " + printable(text)); }
void print_warning(std::string_view text) { put(stderr, "jitscope: warning: " + printable(text), "33"); }

void print_wrapped(std::string_view lead, std::string_view text) {
  const size_t room = kWrapWidth - lead.size();
  for (std::string start(lead); !text.empty(); start.assign(lead.size(), ' ')) {
    size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    if (end == std::string_view::npos) end = std::ranges::find(text, ' ') - text.begin();
    print_line(start.append(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

std::string place_text(std::string_view file, uint32_t line) {
  static const std::string here = [] {
    std::error_code ignored;
    return std::filesystem::current_path(ignored).string() + '/';
  }();
  constexpr std::string_view kPackages = "/node_modules/";
  if (const size_t at = file.rfind(kPackages); at != std::string_view::npos) {
    file.remove_prefix(at + kPackages.size());
  } else if (file.starts_with(here) && here.size() > 1) {
    file.remove_prefix(here.size());
  }
  return line != 0 ? fmt::format("{}:{}", file.empty() ? "[no file]" : file, line) : std::string(file);
}

std::string place_text(const symbols::Function& function) {
  // Code without lines can have a number in its module instead.
  if (function.line == 0 && function.column != 0)
    return fmt::format("{} #{}", place_text(function.file, 0), function.column);
  const bool is_binary = function.line == 0 && function.kind != symbols::FunctionKind::managed;
  return place_text(is_binary ? function.file.substr(function.file.rfind('/') + 1) : function.file,
                    function.line);
}

std::string command_text(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    if (!word.empty() && word.find_first_of(" \t\n\"'$&;|<>()*?\\`") == std::string::npos) {
      text += word;
      continue;
    }
    text += '\'';
    for (const char letter : word) text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    text += '\'';
  }
  return text;
}

std::string short_command_text(std::vector<std::string> words) {
  if (!words.empty()) words[0].erase(0, words[0].rfind('/', words[0].find(' ')) + 1);
  return command_text(words);
}

std::string shorten(std::string_view text, size_t width) {
  if (width_of(text) <= width) return std::string(text);
  size_t end = 0;
  for (size_t kept = 0; !starts_character(text[end]) || ++kept < width;) ++end;
  return std::string(text.substr(0, end)) + "…";
}

ProgressLine::ProgressLine(std::string task)
    : task_(std::move(task)), next_time_(isatty(STDERR_FILENO) != 0 ? now() + kSecond / 2 : UINT64_MAX) {}

ProgressLine::~ProgressLine() {
  if (is_shown_) std::fputs("\r\x1b[K", stderr);
}

void ProgressLine::show(double share) {
  if (now() < next_time_) return;
  next_time_ = now() + kSecond / 10;
  is_shown_ = true;
  std::fputs(fmt::format("\rjitscope: {}: {:.0f}%", shorten(printable(task_), 60), 100 * share).c_str(),
             stderr);
}

Table::Table(const std::vector<std::string>& headings) : rows_(1) {
  for (const std::string& heading : headings) {
    right_.push_back(heading.starts_with('>'));
    rows_[0].push_back(heading.substr(right_.back() ? 1 : 0));
  }
}

void Table::add(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back(right_.size());
  std::transform(cells.begin(), cells.end(), row.begin(), printable);
}

void Table::print() const {
  std::vector<size_t> widths(right_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(width_of(row[i]), kMaxColumnWidth));
  }
  for (const auto& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], width_of(row[i])), ' ');
      line.append("  ").append(right_[i] ? padding + row[i] : row[i] + padding);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    put(stdout, line, &row == rows_.data() ? "2" : nullptr);
  }
}

}  // namespace jitscope::cli
