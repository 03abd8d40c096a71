#include "recorder/output/perf_file_watch.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/clock.h"
#include "format/position_table.h"
#include "perf_files/perf_map.h"
#include "recorder/target/attach/task_status.h"
#include "symbols/program_files.h"

namespace jitscope::recorder {
namespace {

namespace fs = std::filesystem;

constexpr Nanos kPollInterval = 100 * kMillisecond;
constexpr Nanos kClockSlack = kSecond;  // A process has run for a moment when it attaches.
constexpr size_t kMaxLineSize = 1 << 20;

uid_t owner_of(pid_t pid) {
  struct stat status {};
  return stat(fmt::format("/proc/{}", pid).c_str(), &status) == 0 ? status.st_uid : geteuid();
}

std::string read_at(const Descriptor& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(std::max<ssize_t>(pread(file.get(), bytes.data(), size, static_cast<off_t>(offset)), 0));
  return bytes;
}

}  // namespace

PerfFileWatch::PerfFileWatch(pid_t pid, Write write, Warn warn)
    : pid_(pid),
      own_pid_(pid),
      write_(std::move(write)),
      warn_(std::move(warn)),
      owner_(owner_of(pid)),
      started_(now()),
      started_unix_(now(CLOCK_REALTIME)) {
  std::error_code error;
  folder_ = fs::read_symlink(fmt::format("/proc/{}/cwd", pid), error);
  if (error) folder_ = ".";
  if (!symbols::are_program_files_confined()) return;
  // We have attached to it. It has been writing its files since it started, and may be in a container.
  own_pid_ = own_view_of(pid);
  const Nanos age = std::min(age_of(pid), started_);
  started_ -= age;
  started_unix_ -= age;
}

void PerfFileWatch::open(File& file, const std::string& path) {
  Descriptor opened = symbols::open_program_file(path, O_NOFOLLOW);
  struct stat status {};
  if (!opened || fstat(opened.get(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino == file.inode)
    return;
  const Nanos modified = status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec;
  if (modified + kClockSlack < started_unix_) return;  // Of an earlier process with this pid.
  if (status.st_uid != owner_ && status.st_uid != geteuid())
    return warn_(path + " belongs to another user, so it is not used");
  file.path = path;
  file.descriptor = std::move(opened);
  file.inode = status.st_ino;
}

// A runtime maps the file, for perf to find it by. Those that do not are looked for in the usual places.
void PerfFileWatch::find_jitdump() {
  const std::string name = fmt::format("/jit-{}.dump", own_pid_);
  const std::string maps = read_file(fmt::format("/proc/{}/maps", pid_)).value_or("");
  std::vector<std::string> folders;
  if (const size_t end = maps.find(name + '\n'); end != std::string::npos) {
    const size_t start = maps.find('/', maps.rfind('\n', end) + 1);
    folders.push_back(maps.substr(start, end - start));
  }
  folders.insert(folders.end(), {folder_, "/tmp"});
  for (const char* variable : {"JITDUMPDIR", "HOME"}) {
    const char* base = std::getenv(variable);
    if (base == nullptr) continue;
    folders.emplace_back(base);
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(fs::path(base) / ".debug/jit", ignored))
      folders.push_back(entry.path());
  }
  for (const std::string& folder : folders) {
    if (!dump_.descriptor) open(dump_, folder + name);
  }
}

void PerfFileWatch::read_news(File& file, const std::function<void()>& restart,
                              const std::function<void(std::string_view)>& use) {
  constexpr size_t kBlockSize = 64 << 10;
  constexpr size_t kRemembered = 256;
  if (!file.descriptor) return;
  std::string& last = file.last_bytes;
  if (read_at(file.descriptor, file.offset - last.size(), last.size()) != last) {
    file.offset = 0;
    last.clear();
    restart();
  }
  for (size_t size = kBlockSize; size == kBlockSize;) {
    const std::string bytes = read_at(file.descriptor, file.offset, kBlockSize);
    size = bytes.size();
    file.offset += size;
    last += bytes;
    last.erase(0, last.size() - std::min(last.size(), kRemembered));
    use(bytes);
  }
}

void PerfFileWatch::poll_if_due() {
  // Names can come at any time, but a sample that is taken before its frame rules has the wrong callers.
  if (now() >= poll_at_ || unwinding_.is_used()) poll();
}

void PerfFileWatch::poll() {
  poll_at_ = now() + kPollInterval;
  open(map_, fmt::format("/tmp/perf-{}.map", own_pid_));
  read_news(
      map_, [&] { line_.clear(); },
      [&](std::string_view bytes) {
        for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1))
          read_line(std::exchange(line_, {}).append(bytes.substr(0, end)));
        if (line_.size() < kMaxLineSize) line_ += bytes;
      });

  if (!dump_.descriptor && now() >= search_at_) {
    find_jitdump();
    search_at_ = now() + (now() - started_) / 2;  // It is nearly always made at the start.
  }
  read_news(
      dump_, [&] { reader_ = {}; },
      [&](std::string_view bytes) { reader_.feed(bytes, [&](const auto& event) { read_event(event); }); });
}

void PerfFileWatch::finish(bool has_ended) {
  search_at_ = 0;
  poll();
  if (has_ended) read_line(line_);
  if (bad_lines_ > 0)
    warn_(
        fmt::format("{}: lines without a start, a size and a name were skipped: {}", map_.path, bad_lines_));
  if (reader_.malformed() > 0)
    warn_(fmt::format("{}: malformed records were skipped: {}", dump_.path, reader_.malformed()));
  if (!reader_.fault().empty()) {
    warn_(fmt::format("{} is used only up to byte {}: {}", dump_.path, reader_.offset(), reader_.fault()));
  } else if (has_ended && dump_.offset > 0 && reader_.is_cut()) {
    warn_(fmt::format("{} is cut inside the record at byte {}", dump_.path, reader_.offset()));
  }
}

void PerfFileWatch::read_line(std::string_view line) {
  if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
  if (!lines_.insert(std::hash<std::string_view>()(line)).second) return;
  const auto entry = perf_files::parse_perf_map_line(line);
  if (entry)
    write_({format::ForeignSource::perf_map, 0, entry->start, entry->size, std::string(entry->name)});
  if (!entry) ++bad_lines_;
}

void PerfFileWatch::read_event(const perf_files::JitdumpEvent& event) {
  unwinding_.add(event);
  const perf_files::JitdumpCode& code = event.code;
  format::ForeignCode record{.source = format::ForeignSource::jitdump, .name = std::string(event.name)};
  if (event.from != 0) {
    const auto* old = dumped_.find(event.from);
    if (old == nullptr) return;
    record = old->value;
    dumped_.remove(event.from, 1);
  } else if (!event.lines.empty()) {
    record.file = event.lines[0].file;
    format::PositionPacker positions;
    for (const perf_files::JitdumpLine& line : event.lines)
      positions.add({line.offset, line.file == record.file ? line.line : 0});
    record.positions = positions.bytes();
  }
  const bool is_our_clock =
      !reader_.has_cycle_times() && code.time + kClockSlack >= started_ && code.time <= now();
  if (!is_our_clock)
    warn_(dump_.path + " does not have its times from CLOCK_MONOTONIC, so they are not used");
  record.time = is_our_clock ? code.time : 0;
  record.start = code.start;
  record.size = code.size;
  write_(record);
  dumped_.add(code.start, code.size, std::move(record));
}

}  // namespace jitscope::recorder
