#include "perf_files/jitdump.h"

#include "arch/elf_machine.h"

namespace jitscope::perf_files {
namespace {

using Type = JitdumpType;

template <class... Integer>
void put(std::string& out, Integer... values) {
  (out.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

void put_text(std::string& out, std::string_view text) {
  out.append(text.substr(0, text.find('\0'))).push_back('\0');
}

std::string record(Type type, uint64_t time, std::string_view body, size_t zeros = 0) {
  std::string out;
  put(out, type, static_cast<uint32_t>(kJitdumpPrefixSize + body.size() + zeros), time);
  out.append(body).append(zeros, '\0');
  return out;
}

std::string debug_info(const JitdumpCode& code, const std::vector<JitdumpLine>& lines) {
  std::string entries;
  uint64_t count = 0;
  const auto add = [&](uint64_t offset, const JitdumpLine& line) {
    put(entries, code.start + offset, line.line, uint32_t{0});
    put_text(entries, line.file.empty() ? "?" : line.file);
    ++count;
  };
  const JitdumpLine* last = nullptr;
  for (const JitdumpLine& line : lines) {
    if (line.offset >= code.size) break;
    if (last == nullptr || line.line != last->line || line.file != last->file) add(line.offset, line);
    last = &line;
  }
  if (last == nullptr) return {};
  add(code.size, *last);  // perf's table ends at the last entry.
  std::string body;
  put(body, code.start, count);
  return record(Type::debug_info, code.time, body + entries);
}

}  // namespace

std::string jitdump_header(uint64_t time, uint32_t pid) {
  constexpr uint32_t kVersion = 1;
  constexpr uint64_t kFlags = 0;
  std::string out;
  put(out, kJitdumpMagic, kVersion, kJitdumpHeaderSize, kElfMachine, uint32_t{0}, pid, time, kFlags);
  return out;
}

std::string jitdump_load(const JitdumpCode& code, std::string_view symbol,
                         const std::vector<JitdumpLine>& lines) {
  std::string body;
  put(body, code.pid, code.tid, code.start, code.start, code.size, code.index);
  put_text(body, symbol);
  return debug_info(code, lines) + record(Type::load, code.time, body, code.size);
}

std::string jitdump_move(const JitdumpCode& code, uint64_t from) {
  std::string body;
  put(body, code.pid, code.tid, code.start, from, code.start, code.size, code.index);
  return record(Type::move, code.time, body);
}

std::string jitdump_close(uint64_t time) { return record(Type::close, time, {}); }

}  // namespace jitscope::perf_files
