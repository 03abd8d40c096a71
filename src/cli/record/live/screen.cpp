#include "cli/record/live/screen.h"

#include <fmt/core.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "base/signal_safe.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

// The alternate screen, a hidden cursor, and no wrapping of lines.
constexpr std::string_view kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view kLeave = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

// Signal handlers use these.
int output_fd = -1;
int keys_fd = -1;
std::atomic<int> damage_event = -1;
std::atomic<bool> is_entered = false;
termios original_modes{};

// A terminal that is not our controlling one has no foreground job.
bool is_in_foreground(int terminal) {
  const pid_t group = tcgetpgrp(terminal);
  return group <= 0 || group == getpgrp();
}

// Ctrl-C and Ctrl-Z stay signals.
void enter_screen() {
  if (is_entered || !is_in_foreground(output_fd)) return;
  tcgetattr(keys_fd, &original_modes);
  termios modes = original_modes;
  modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  is_entered = true;
  tcsetattr(keys_fd, TCSANOW, &modes);
  write_all(output_fd, kEnter);
}

SIGNAL_SAFE void leave_screen() {
  if (!is_entered.exchange(false)) return;
  tcsetattr(keys_fd, TCSANOW, &original_modes);
  write_all(output_fd, kLeave);
}

SIGNAL_SAFE void on_damage(int /*signal*/) {
  const int saved_errno = errno;
  eventfd_write(damage_event, 1);
  errno = saved_errno;
}

// Lets the signal have its default effect. Only Ctrl-Z returns from that.
SIGNAL_SAFE void on_leaving_signal(int signal) {
  const int saved_errno = errno;
  leave_screen();
  const struct sigaction standard {};
  struct sigaction own {};
  sigaction(signal, &standard, &own);
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  raise(signal);
  sigaction(signal, &own, nullptr);
  on_damage(signal);
  errno = saved_errno;
}

void catch_signals() {
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    if (signal == SIGCHLD || signal == SIGURG) continue;
    action.sa_handler = signal == SIGWINCH || signal == SIGCONT ? on_damage : on_leaving_signal;
    action.sa_flags = SA_RESTART;
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

bool Screen::is_possible() {
  const char* kind = std::getenv("TERM");
  return isatty(STDOUT_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb") &&
         is_in_foreground(STDOUT_FILENO);
}

Screen::Screen(const Descriptor& output, const Descriptor& keys)
    : damage_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  output_fd = output.get();
  keys_fd = keys.get();
  damage_event = damage_.get();
  catch_signals();
  enter_screen();
}

Screen::~Screen() {
  damage_event = -1;
  leave_screen();
}

bool Screen::is_shown() const { return is_entered; }

Screen::Size Screen::size() const {
  winsize size{};
  ioctl(output_fd, TIOCGWINSZ, &size);
  return {size.ws_row != 0 ? size.ws_row : size_t{24}, size.ws_col != 0 ? size.ws_col : size_t{80}};
}

void Screen::draw(std::span<const std::string> lines, size_t highlighted) {
  if (eventfd_t count = 0; eventfd_read(damage_.get(), &count) == 0) enter_screen();
  if (!is_entered) return;
  const auto [rows, columns] = size();
  std::string text;
  for (size_t row = 0; row < rows; ++row) {
    const std::string line = row < lines.size() ? shorten(lines[row], columns) : "";
    text += fmt::format("\x1b[{};1H\x1b[K", row + 1);
    text += row == highlighted ? fmt::format("\x1b[7m{:<{}}\x1b[0m", line, columns) : line;
  }
  write_all(output_fd, text);
}

}  // namespace jitscope::cli
