#include "push/disk_queue.h"

#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <charconv>

#include "base/error.h"
#include "format/crc32.h"
#include "format/output_file.h"

namespace jitscope::push {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChecksumSize = 8;

std::string checksum_of(std::string_view bytes) { return fmt::format("{:08x}", format::crc32(bytes)); }

// A file takes whole blocks, which also bounds the number of files.
uint64_t size_on_disk(uint64_t size) {
  constexpr uint64_t kBlock = 4096;
  return (size + kBlock - 1) / kBlock * kBlock;
}

}  // namespace

DiskQueue::DiskQueue(fs::path folder, uint64_t capacity) : folder_(std::move(folder)), capacity_(capacity) {
  const std::string name = folder_;
  if (mkdir(name.c_str(), S_IRWXU) == 0 || errno == EEXIST)
    lock_ = Descriptor(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  if (!lock_ || fstat(lock_.get(), &status) != 0)
    throw Error(fmt::format("cannot keep the queue of --push in {}: {}", name, errno_text()));
  // Whoever can write there could have anything sent with our headers.
  if (status.st_uid != geteuid() || (status.st_mode & S_IWOTH) != 0)
    throw Error(
        fmt::format("another user can write to {}, so it cannot hold the queue of --push; remove it", name));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Error(
        fmt::format("another `jitscope record` is using {}; wait for it, or give -o another name", name));

  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::string file = entry.path().filename();
    if (file.starts_with(".jitscope-")) unlink(entry.path().c_str());  // It was being written.
    uint64_t number = 0;
    std::from_chars(file.data(), file.data() + file.size(), number);
    if (number == 0 || entry.path() != path_of(number) || !entry.is_regular_file()) continue;
    used_ += sizes_[number] = size_on_disk(entry.file_size());
    last_number_ = std::max(last_number_, number);
  }
}

DiskQueue::~DiskQueue() { rmdir(folder_.c_str()); }

fs::path DiskQueue::path_of(uint64_t number) const { return folder_ / fmt::format("{:012}.request", number); }

void DiskQueue::remove(uint64_t number) {
  unlink(path_of(number).c_str());
  used_ -= sizes_.extract(number).mapped();
}

size_t DiskQueue::add(const Request& request) {
  std::string bytes;
  format::encode(bytes, request);
  const uint64_t size = size_on_disk(kChecksumSize + bytes.size());
  if (size + (held_ != 0 ? sizes_[held_] : 0) > capacity_) return 1;

  mkdir(folder_.c_str(), S_IRWXU);  // The user may have removed it, to be rid of a backlog.
  format::OutputFile file(path_of(++last_number_));
  file.write(checksum_of(bytes));
  file.write(bytes);
  file.close();
  file.publish(format::OutputFile::Earlier::replace);
  used_ += sizes_[last_number_] = size;
  size_t dropped = 0;
  for (; used_ > capacity_; ++dropped) remove(sizes_.upper_bound(held_)->first);
  return dropped;
}

std::optional<Request> DiskQueue::hold_oldest() {
  held_ = sizes_.begin()->first;
  const std::string content = read_file(path_of(held_)).value_or("");
  const std::string_view bytes = std::string_view(content).substr(std::min(kChecksumSize, content.size()));
  Request request;
  return content.starts_with(checksum_of(bytes)) && format::decode_record(bytes, request)
             ? std::optional(std::move(request))
             : std::nullopt;
}

void DiskQueue::release(bool is_done) {
  if (is_done) remove(held_);
  held_ = 0;
}

}  // namespace jitscope::push
