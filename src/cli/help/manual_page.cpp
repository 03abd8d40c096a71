#include <fmt/format.h>

#include "cli/help/usage.h"

namespace jitscope::cli {
namespace {

constexpr std::string_view kHead = R"(.TH JITSCOPE 1 "" "jitscope {}"
.SH NAME
jitscope \- profile programs on Node, Deno, the JVM, .NET and other JITs
.SH SYNOPSIS
.B jitscope record
[OPTION...] \-\- COMMAND [ARG...]
.br
.B jitscope
REPORT [FILE...] [OPTION...]
.SH DESCRIPTION
{}
.B record
runs a command and writes profile.jitscope, which the other commands read.
.SH COMMANDS
)";

constexpr std::string_view kTail = R"(.SH EXIT STATUS
.B record
exits as its command does, with 128+N for signal N; or with 127 if the command is not found, 126 if it is not
executable, and 125 if it cannot be recorded.
The others exit with 0, with 1 for bad input, 2 for bad usage, and 3 for \-\-fail\-above.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.B BROWSER
Opens the page that view writes.
.SH SEE ALSO
The manual in share/doc/jitscope, which explains each message in docs/troubleshooting.md.
)";

// For one line. It keeps what a user may copy in ASCII.
std::string escaped(std::string_view text) {
  std::string result = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': result += "\\e"; break;
      case '-': result += "\\-"; break;
      case '\'': result += "\\(aq"; break;
      case '`': result += "\\(ga"; break;
      case '^': result += "\\(ha"; break;
      default: result += letter;
    }
  }
  return result;
}

}  // namespace

std::string manual_page(std::string_view summary, std::span<const CommandUsage> commands) {
  std::string page = fmt::format(kHead, JITSCOPE_VERSION, summary);
  for (const CommandUsage& command : commands) {
    page += fmt::format(".SS {}\n{}.\n", command.name, escaped(command.help));
    for (const OptionUsage& option : command.options) {
      page +=
          fmt::format(".TP\n\\fB{}\\fR {}\n{}.\n", escaped(fmt::format("{}", fmt::join(option.names, ", "))),
                      escaped(option.value), escaped(option.help));
    }
    page += ".PP\n.EX\n";
    for (const std::string_view example : examples_of(command.name)) page += escaped(example) + '\n';
    page += ".EE\n";
  }
  return page += kTail;
}

}  // namespace jitscope::cli
