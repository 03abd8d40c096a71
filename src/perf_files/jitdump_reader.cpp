#include "perf_files/jitdump_reader.h"

#include <algorithm>
#include <array>
#include <bit>

namespace jitscope::perf_files {
namespace {

constexpr uint32_t kMaxRecordSize = 1U << 30;

constexpr uint32_t kV8Padding = 0xdeadbeef;  // In the header.
// V8 adds the size of an ELF header to the address of each line, for the sake of early versions of perf.
constexpr uint64_t kV8LineShift = 64;

// V8 up to 13 writes some file names from memory that it has freed, so they start with 16 bytes of the
// allocator's, among them zeros. The name's length is right, and the code's name ends in "FILE:LINE:COLUMN".
constexpr size_t kFreedSize = 16;

std::string_view file_in_v8_name(std::string_view name, size_t size) {
  for (int i = 0; i < 2; ++i) name = name.substr(0, name.rfind(':'));
  return size < name.size() && name[name.size() - size - 1] == ' ' ? name.substr(name.size() - size) : "";
}

bool is_v8_baseline(std::string_view name) { return name.substr(name.find(':') + 1).starts_with('^'); }

}  // namespace

// After the first fault it yields zeros and ok() is false.
class JitdumpReader::Fields {
 public:
  Fields(std::string_view bytes, bool is_swapped) : rest_(bytes), is_swapped_(is_swapped) {}

  template <class Integer>
  Integer take() {
    std::array<char, sizeof(Integer)> bytes{};
    ok_ = ok_ && rest_.size() >= bytes.size();
    if (ok_) rest_.remove_prefix(rest_.copy(bytes.data(), bytes.size()));
    if (is_swapped_) std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<Integer>(bytes);
  }

  // Zeros among the first `least` bytes do not end it.
  std::string_view take_text(size_t least = 0) {
    const std::string_view text = rest_.substr(0, rest_.find('\0', least));
    ok_ = ok_ && text.size() < rest_.size();
    if (ok_) rest_.remove_prefix(text.size() + 1);
    return text;
  }

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  bool is_swapped_;
  bool ok_ = true;
};

bool JitdumpReader::has_magic(std::string_view head) {
  // It is all letters, so the version's zeros tell it from text.
  const bool has_version = head.substr(0, 8).find('\0') != std::string_view::npos || head.size() < 6;
  return has_version && (Fields(head, false).take<uint32_t>() == kJitdumpMagic ||
                         Fields(head, true).take<uint32_t>() == kJitdumpMagic);
}

void JitdumpReader::feed(std::string_view bytes, const Visit& visit) {
  if (!fault_.empty()) return;
  pending_ += bytes;
  std::string_view rest = pending_;
  while (const size_t used = offset_ == 0 ? read_header(rest) : read_record(rest, visit)) {
    rest.remove_prefix(used);
    offset_ += used;
  }
  pending_.erase(0, pending_.size() - rest.size());
}

size_t JitdumpReader::read_header(std::string_view bytes) {
  if (bytes.size() < kJitdumpHeaderSize) return 0;
  is_swapped_ = Fields(bytes, false).take<uint32_t>() != kJitdumpMagic;
  Fields fields(bytes, is_swapped_);
  const auto magic = fields.take<uint32_t>();
  const auto version = fields.take<uint32_t>();
  const auto size = fields.take<uint32_t>();
  fields.take<uint32_t>();  // The machine.
  is_from_v8_ = fields.take<uint32_t>() == kV8Padding;
  has_cycle_times_ = (Fields(bytes.substr(kJitdumpHeaderSize - 8), is_swapped_).take<uint64_t>() & 1) != 0;
  if (magic != kJitdumpMagic || size < kJitdumpHeaderSize || size > kMaxRecordSize) {
    fault_ = "it does not have the header of a jitdump";
  } else if (version != 1 && version != 2) {
    fault_ = "it is a jitdump of version " + std::to_string(version) + ", and only 1 and 2 are known";
  }
  return fault_.empty() && bytes.size() >= size ? size : 0;
}

size_t JitdumpReader::read_record(std::string_view bytes, const Visit& visit) {
  Fields prefix(bytes, is_swapped_);
  const auto type = static_cast<JitdumpType>(prefix.take<uint32_t>());
  const auto size = prefix.take<uint32_t>();
  JitdumpEvent event{{.time = prefix.take<uint64_t>()}};
  if (!prefix.ok()) return 0;
  if (size < kJitdumpPrefixSize || size > kMaxRecordSize)
    fault_ = "a record claims to have " + std::to_string(size) + " bytes";
  if (!fault_.empty() || bytes.size() < size) return 0;

  const std::string_view body = bytes.substr(kJitdumpPrefixSize, size - kJitdumpPrefixSize);
  if (type == JitdumpType::debug_info) debug_info_ = body;
  if (type == JitdumpType::unwinding_info) unwinding_info_ = body;
  if (type != JitdumpType::load && type != JitdumpType::move) return size;
  Fields fields(body, is_swapped_);
  JitdumpCode& code = event.code;
  code.pid = fields.take<uint32_t>();
  code.tid = fields.take<uint32_t>();
  fields.take<uint64_t>();  // The address again.
  if (type == JitdumpType::move) event.from = fields.take<uint64_t>();
  code.start = fields.take<uint64_t>();
  code.size = fields.take<uint64_t>();
  code.index = fields.take<uint64_t>();
  const bool is_valid = type == JitdumpType::load ? read_load(fields, event) : fields.ok() && event.from != 0;
  if (is_valid && code.start + code.size >= code.start) {
    visit(event);
  } else {
    ++malformed_;
  }
  if (type != JitdumpType::load) return size;
  debug_info_.clear();
  unwinding_info_.clear();
  return size;
}

bool JitdumpReader::read_load(Fields& fields, JitdumpEvent& event) {
  event.name = fields.take_text();
  read_lines(event);
  event.lines = lines_;
  Fields unwinding(unwinding_info_, is_swapped_);
  const auto size = unwinding.take<uint64_t>();
  event.unwinding_header_size = unwinding.take<uint64_t>();
  unwinding.take<uint64_t>();  // How much of it is in the process's memory too.
  if (unwinding.ok() && size <= unwinding.rest().size()) event.unwinding = unwinding.rest().substr(0, size);
  return fields.ok();
}

void JitdumpReader::read_lines(const JitdumpEvent& event) {
  const JitdumpCode& code = event.code;
  lines_.clear();
  Fields fields(debug_info_, is_swapped_);
  if (fields.take<uint64_t>() != code.start) return;
  const uint64_t base = code.start + (is_from_v8_ ? kV8LineShift : 0);
  // Whether the text that comes next is followed by an entry, or by nothing but padding.
  const auto is_whole_name = [&](Fields next, bool is_last) {
    next.take_text();
    return is_last ? next.rest().size() < 8 : next.take<uint64_t>() - base <= code.size;
  };
  std::string_view file;
  for (auto count = fields.take<uint64_t>(); count > 0 && fields.ok(); --count) {
    const uint64_t offset = fields.take<uint64_t>() - base;
    const auto line = fields.take<uint32_t>();
    fields.take<uint32_t>();  // The column.
    if (is_from_v8_ && !is_whole_name(fields, count == 1)) {
      file = file_in_v8_name(event.name, fields.take_text(kFreedSize).size());
    } else if (const std::string_view name = fields.take_text(); name != "\xff") {  // That repeats the last.
      file = name;
    }
    if (fields.ok() && offset < std::min<uint64_t>(code.size, UINT32_MAX))
      lines_.push_back({static_cast<uint32_t>(offset), line, file});
  }
  // For baseline code V8 gives the offsets of the bytecode, which say nothing of where a line's code is.
  if (is_from_v8_ && is_v8_baseline(event.name) && !lines_.empty())
    lines_ = {{0, lines_[0].line, lines_[0].file}, {1, 0, lines_[0].file}};
  std::stable_sort(lines_.begin(), lines_.end(),
                   [](const auto& a, const auto& b) { return a.offset < b.offset; });
}

}  // namespace jitscope::perf_files
