#include "cli/record/live/live_view.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "analysis/load/loader.h"
#include "analysis/model/health.h"
#include "base/blocked_signals.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {

LiveView::LiveView(const ReportOptions& report, analysis::Granularity granularity, LiveState state)
    : report_(report), table_(granularity), state_(std::move(state)), end_(eventfd(0, EFD_CLOEXEC)) {
  if (Screen::is_possible()) held_.emplace();
}

LiveView::~LiveView() {
  files_.close();
  eventfd_write(end_.get(), 1);
  if (thread_.joinable()) thread_.join();
}

void LiveView::start() {
  if (held_) screen_.emplace(held_->screen(), held_->keys());
  has_keys_ = held_ && held_->keys();
  const BlockedSignals blocked;
  thread_ = std::thread([this] { run(); });
}

void LiveView::run() {
  // The kernel would not run the screen's handler for a fault of a thread that blocks its signal.
  sigset_t faults;
  sigemptyset(&faults);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigaddset(&faults, signal);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
  try {
    draw();
    while (!files_.is_done() && !has_quit_) step();
    leave_screen();
  } catch (const std::exception& error) {
    screen_.reset();
    if (held_) held_->collect();  // Our message goes to that pipe, so it needs room.
    print_notice(error.what());
    quit();
  }
  if (held_) pass_output_on();
}

void LiveView::step() {
  const bool reads_keys = has_keys_ && screen_->is_shown();
  std::array<pollfd, 4> watches = {{{files_.fd(), POLLIN, 0},
                                    {held_ ? held_->fd() : -1, POLLIN, 0},
                                    {reads_keys ? held_->keys().get() : -1, POLLIN, 0},
                                    {screen_ ? screen_->damage_fd() : -1, POLLIN, 0}}};
  poll(watches.data(), watches.size(), -1);
  const auto [files, output, keys, damage] = watches;
  if (output.revents != 0) held_->collect();
  if (keys.revents != 0 && screen_->is_shown()) read_keys();
  while (const Descriptor file = files.revents != 0 && !has_quit_ ? files_.take() : Descriptor()) {
    add(file);
    // As in `jitscope top --live PID | head`.
    if (!screen_ && !print_table(STDOUT_FILENO)) quit();
  }
  if (files.revents != 0 || keys.revents != 0 || damage.revents != 0) draw();
}

void LiveView::add(const Descriptor& file) {
  analysis::Profile profile = analysis::load_recording(recorder::path_of(file));
  const std::vector<std::string> warnings = analysis::all_warnings(profile);
  state_.warning = files_.dropped() > 0 ? fmt::format("the display fell behind, and left out {}",
                                                      count_text(files_.dropped(), "second"))
                   : warnings.empty()   ? ""
                                        : warnings[0];
  analysis::narrow(profile, report_.selection);
  table_.add(profile);
}

void LiveView::read_keys() {
  std::array<char, 64> keys{};
  const ssize_t size = read(held_->keys().get(), keys.data(), keys.size());
  if (size == 0 || (size < 0 && errno != EAGAIN)) has_keys_ = false;
  // The rest of an escape sequence, as from an arrow key, is no command.
  for (ssize_t i = 0; i < size && keys[i] != '\x1b'; ++i) {
    const int key = std::tolower(static_cast<unsigned char>(keys[i]));
    if (key >= '1' && key <= '4') state_.order = static_cast<LiveTable::Column>(key - '1');
    if (key == 'o') state_.is_own = !state_.is_own;
    if (key == 'r') table_.reset();
    if (key == 'q') quit();
  }
}

void LiveView::quit() {
  if (!has_quit_.exchange(true)) kill(getpid(), SIGTERM);
}

void LiveView::draw() {
  if (!screen_) return;
  const auto [rows, columns] = screen_->size();
  const size_t room = rows - std::min(rows, kLiveHeadLines + 1);
  std::vector<std::string> lines =
      live_lines(table_, state_, std::min(room, report_.limit.value_or(room)), columns);
  lines.resize(kLiveHeadLines + room);
  lines.emplace_back("1-4 sort by that column   o own code   r reset   q quit");
  screen_->draw(lines, kLiveHeadLines - 1);
}

bool LiveView::print_table(int fd) const {
  constexpr size_t kRows = 20;
  constexpr size_t kWidth = 140;
  const std::vector<std::string> lines = live_lines(table_, state_, report_.limit.value_or(kRows), kWidth);
  return write_all(fd, fmt::format("{}\n\n", fmt::join(lines, "\n")));
}

// The last table stays in the terminal, or a short command would leave nothing to read.
void LiveView::leave_screen() {
  if (!screen_) return;
  screen_.reset();
  held_->collect();
  held_->print();
  if (table_.all().samples > 0) print_table(held_->screen().get());
}

void LiveView::pass_output_on() {
  std::array<pollfd, 2> watches = {{{end_.get(), POLLIN, 0}, {held_->fd(), POLLIN, 0}}};
  while (poll(watches.data(), watches.size(), -1) > 0 && watches[0].revents == 0) {
    held_->collect();
    held_->print();
  }
}

}  // namespace jitscope::cli
