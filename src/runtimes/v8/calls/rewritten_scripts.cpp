#include "v8/calls/rewritten_scripts.h"

#include <algorithm>
#include <array>
#include <climits>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "common/file_url.h"
#include "common/flat_string.h"
#include "v8/engine/engine.h"

namespace jitscope::v8 {
namespace {

using javascript::ColumnShifts;

constexpr size_t kMaxTextsOfOneName = 4096;
constexpr size_t kMaxScriptIds = 1 << 16;

struct RewrittenText {
  std::string hash;
  std::shared_ptr<ColumnShifts> shifts;
};

struct ScriptsOfOneName {
  std::list<RewrittenText> rewritten;  // The latest is first.
  bool has_plain = false;
  bool is_latest_plain = false;
};

struct Scripts {
  std::map<std::string, ScriptsOfOneName, std::less<>> by_name;
  std::map<int, std::weak_ptr<ColumnShifts>> by_id;
  bool has_rewritten = false;
};

// A plain pointer, since V8 may announce code after exit() has run the thread's destructors.
thread_local Scripts* scripts = nullptr;

std::string key_of(std::string_view url) {
  std::array<char, PATH_MAX> buffer;
  return std::string(runtimes::path_of_url(url, buffer));
}

const ScriptsOfOneName* find_rewritten(std::string_view url) {
  if (!has_rewritten_scripts()) return nullptr;
  const auto found = scripts->by_name.find(key_of(url));
  return found != scripts->by_name.end() && !found->second.rewritten.empty() ? &found->second : nullptr;
}

ScriptsOfOneName& scripts_named(std::string_view url) {
  if (scripts == nullptr) scripts = new Scripts;
  return scripts->by_name[key_of(url)];
}

// As CallSite.getScriptHash gives it, or "" in a Node without OpenSSL. Unlike SHA256(), these three functions
// do not initialise that library.
std::string script_hash(std::u16string_view text) {
  static int (*begin)(void* state) = nullptr;
  static int (*add)(void* state, const void* bytes, size_t size) = nullptr;
  static int (*end)(uint8_t * digest, void* state) = nullptr;
  static const bool is_bound =
      bind(begin, {"SHA256_Init"}) && bind(add, {"SHA256_Update"}) && bind(end, {"SHA256_Final"});
  if (!is_bound) return {};
  const std::string bytes = runtimes::to_utf8({.utf16 = text});
  std::array<uint64_t, 32> state{};
  std::array<uint8_t, 32> digest{};
  begin(state.data());
  add(state.data(), bytes.data(), bytes.size());
  end(digest.data(), state.data());
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hash;
  for (const uint8_t byte : digest) hash += {kDigits[byte / 16], kDigits[byte % 16]};
  return hash;
}

}  // namespace

bool has_rewritten_scripts() { return scripts != nullptr && scripts->has_rewritten; }

bool was_rewritten(std::string_view url) { return find_rewritten(url) != nullptr; }

// Code from eval has no name either.
bool is_shared_name(std::string_view url) {
  const ScriptsOfOneName* found = find_rewritten(url);
  return found != nullptr && (found->has_plain || found->rewritten.size() > 1 || url.empty());
}

const ColumnShifts* shifts_of(std::string_view url, std::string_view hash) {
  const ScriptsOfOneName* found = find_rewritten(url);
  if (found == nullptr) return nullptr;
  const std::list<RewrittenText>& texts = found->rewritten;
  if (hash.empty() || texts.front().hash.empty())
    return found->is_latest_plain || url.empty() ? nullptr : texts.front().shifts.get();
  const auto text =
      std::find_if(texts.begin(), texts.end(), [&](const auto& each) { return each.hash == hash; });
  return text != texts.end() ? text->shifts.get() : nullptr;
}

void note_plain_script(std::string_view url) {
  ScriptsOfOneName& named = scripts_named(url);
  named.has_plain = named.is_latest_plain = true;
}

void note_rewritten_script(std::string_view url, std::u16string_view text, ColumnShifts shifts) {
  ScriptsOfOneName& named = scripts_named(url);
  std::string hash = script_hash(text);
  std::list<RewrittenText>& texts = named.rewritten;
  const auto same =
      std::find_if(texts.begin(), texts.end(), [&](const auto& each) { return each.hash == hash; });
  if (same == texts.end()) {
    texts.push_front({std::move(hash), std::make_shared<ColumnShifts>(std::move(shifts))});
  } else {
    *same->shifts = std::move(shifts);
    texts.splice(texts.begin(), texts, same);
  }
  if (texts.size() > kMaxTextsOfOneName) texts.pop_back();
  named.is_latest_plain = false;
  scripts->has_rewritten = true;
}

void note_script_id(std::string_view url, int id) {
  const ScriptsOfOneName* found = find_rewritten(url);
  if (found == nullptr) return;
  scripts->by_id[id] = found->rewritten.front().shifts;
  if (scripts->by_id.size() > kMaxScriptIds) scripts->by_id.erase(scripts->by_id.begin());
}

const ColumnShifts* shifts_of_script(int id) {
  if (scripts == nullptr) return nullptr;
  const auto found = scripts->by_id.find(id);
  return found != scripts->by_id.end() ? found->second.lock().get() : nullptr;
}

void forget_rewritten_scripts() { delete std::exchange(scripts, nullptr); }

}  // namespace jitscope::v8
