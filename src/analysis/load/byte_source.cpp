#include "analysis/load/byte_source.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/varint.h"

namespace jitscope::analysis {
namespace {

constexpr size_t kBufferSize = 256 << 10;
constexpr uint64_t kBestGzipRatio = 1032;
// Profiles unpack to at most tens of times their size, and a run of one byte to a thousand times.
constexpr uint64_t kMaxGzipRatio = 500;
constexpr uint64_t kHarmlessSize = 128 << 20;

Descriptor open_input(const std::string& path) {
  Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error(fmt::format("cannot read {}: {}", path, errno_text()));
  return file;
}

}  // namespace

ByteSource::ByteSource(const std::string& path, Progress progress)
    : ByteSource(open_input(path), path == "-" ? "standard input" : path, std::move(progress)) {}

ByteSource::ByteSource(Descriptor file, std::string name, Progress progress)
    : name_(std::move(name)), progress_(std::move(progress)), file_(nullptr, gzclose), buffer_(kBufferSize) {
  struct stat status {};
  fstat(file.get(), &status);
  if (S_ISDIR(status.st_mode)) throw Error(name_ + " is a folder, not a file");
  if (S_ISREG(status.st_mode)) file_size_ = status.st_size;
  file_.reset(gzdopen(file.get(), "rb"));
  if (!file_) throw std::bad_alloc();
  file.release();
  gzbuffer(file_.get(), kBufferSize / 4);
}

void ByteSource::refill() {
  std::memmove(buffer_.data(), buffer_.data() + next_, end_ - next_);
  buffer_offset_ += next_;
  end_ -= std::exchange(next_, 0);
  const int count = gzread(file_.get(), buffer_.data() + end_, kBufferSize - end_);
  if (count < 0) {
    int code = 0;
    gzerror(file_.get(), &code);
    fail(code == Z_ERRNO ? errno_text() : "its gzip data is damaged");
  }
  end_ += count;
  if (file_size_ > 0 && buffer_offset_ > kHarmlessSize && gzdirect(file_.get()) == 0 &&
      buffer_offset_ / kMaxGzipRatio > static_cast<uint64_t>(gzoffset(file_.get()))) {
    fail(fmt::format("it unpacks to over {} times its size; if that is right, gunzip it first",
                     kMaxGzipRatio));
  }
  if (progress_ && file_size_ > 0)
    progress_(static_cast<double>(gzoffset(file_.get())) / static_cast<double>(file_size_));
}

void ByteSource::take(uint64_t count, std::string& out) {
  while (count > 0) {
    peek_byte();
    const std::string_view part = peek().substr(0, count);
    out += part;
    skip(part.size());
    count -= part.size();
  }
}

std::string ByteSource::take_rest() {
  constexpr std::string_view kTooLarge = "it is larger than 2 GiB, the limit for this format";
  if (file_size_ > kMaxWholeSize) fail(kTooLarge);
  std::string content;
  content.reserve(file_size_);
  for (std::string_view bytes; !(bytes = peek()).empty(); skip(bytes.size())) {
    if (content.size() + bytes.size() > kMaxWholeSize) fail(kTooLarge);
    content += bytes;
  }
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_BUF_ERROR) fail_cut();
  return content;
}

uint64_t ByteSource::take_integer() {
  const auto value = read_varint([this] { return static_cast<uint8_t>(take_byte()); });
  if (!value) fail("a number has more than 64 bits");
  return *value;
}

uint64_t ByteSource::take_count(uint64_t least_size, std::string_view things) {
  const uint64_t count = take_integer();
  check_claim(count, least_size, things);
  return count;
}

bool ByteSource::rewind() {
  if (file_size_ == 0 || gzrewind(file_.get()) != 0) return false;
  buffer_offset_ = next_ = end_ = 0;
  return true;
}

uint64_t ByteSource::check_claim(uint64_t count, uint64_t least_size, std::string_view things) const {
  const bool is_plain = gzdirect(file_.get()) != 0;
  const uint64_t size = file_size_ * (is_plain ? 1 : kBestGzipRatio);
  if (file_size_ > 0 && count > (size - std::min(size, offset())) / least_size) {
    fail(fmt::format("it claims {} {}, more than its {} bytes can hold; it may have been cut", count, things,
                     file_size_));
  }
  if (count >= UINT32_MAX)
    fail(fmt::format("it claims {} {}, and the limit is {}", count, things, UINT32_MAX - 1));
  return file_size_ > 0 && is_plain ? count : 0;
}

void ByteSource::fail_at(uint64_t place, std::string_view cause) const {
  throw Error(fmt::format("{}, at byte {}: {}", name_, place, cause));
}

char ByteSource::fail_cut() {
  next_ = end_;
  fail("the file is cut; it was truncated, or is still being written");
}

}  // namespace jitscope::analysis
