#include "analysis/privacy/private_arguments.h"

#include <algorithm>

#include "analysis/privacy/public_command.h"
#include "analysis/privacy/source_scan.h"

namespace jitscope::analysis {
namespace {

constexpr size_t kMaxSystemName = 15;
constexpr size_t kShortestQuote = 4;

std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && is_identifier_character(text[end])) ++end;
    if (end > start) pieces.push_back(text.substr(start, end - start));
  }
  return pieces;
}

// Our agents give these names.
bool is_own_name(std::string_view name) {
  constexpr std::string_view kWorker = "worker ";
  return name == "main" || (name.starts_with(kWorker) &&
                            name.find_first_not_of("0123456789", kWorker.size()) == std::string::npos);
}

// An argument such as `start` or `--calls` is also in messages that know nothing of it.
bool is_common_word(std::string_view text) {
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos;
}

bool is_quoted_at(std::string_view message, size_t at, std::string_view argument) {
  const char before = at > 0 ? message[at - 1] : ' ';
  const char after = at + argument.size() < message.size() ? message[at + argument.size()] : ' ';
  if (is_common_word(argument)) return before == '=' || (before == after && (after == '"' || after == '\''));
  return !is_identifier_character(before) && !is_identifier_character(after);
}

}  // namespace

void PrivateArguments::add(const std::vector<std::string>& words, const std::vector<std::string>& kept) {
  for (const std::string& word : kept) {
    kept_.insert(word);
    for (const std::string_view piece : pieces_of(std::string_view(word).substr(word.rfind('/') + 1)))
      kept_.emplace(piece);
  }
  for (const std::string& word : words) {
    if (std::find(kept.begin(), kept.end(), word) != kept.end()) continue;
    arguments_.insert({word, word.substr(word.find('=') + 1)});
    for (const std::string_view piece : pieces_of(word)) pieces_.emplace(piece);
  }
}

std::string PrivateArguments::public_thread_name(const std::string& name) const {
  if (is_own_name(name)) return name;
  // Where the system cut a character in two, U+FFFD stands for its start.
  const std::string_view whole = std::string_view(name).substr(0, name.find("\uFFFD"));
  for (const std::string_view piece : pieces_of(whole)) {
    const auto start = static_cast<size_t>(piece.data() - whole.data());
    const bool may_be_cut = name.size() >= kMaxSystemName && start + piece.size() == whole.size();
    const auto found = pieces_.lower_bound(piece);
    if (found != pieces_.end() && (may_be_cut ? found->starts_with(piece) : *found == piece) &&
        !kept_.contains(piece))
      return name.substr(0, start) + kLeftOut;
  }
  return name;
}

std::string PrivateArguments::public_message(std::string message) const {
  std::vector<std::string_view> quoted;
  for (const std::string& argument : arguments_) {
    if (argument.size() >= kShortestQuote && message.find(argument) != std::string::npos &&
        !kept_.contains(argument))
      quoted.emplace_back(argument);
  }
  // One may be part of another.
  std::stable_sort(quoted.begin(), quoted.end(), [](auto a, auto b) { return a.size() > b.size(); });
  for (const std::string_view argument : quoted) {
    for (size_t at = message.find(argument); at != std::string::npos; at = message.find(argument, at + 1)) {
      if (is_quoted_at(message, at, argument)) message.replace(at, argument.size(), kLeftOut);
    }
  }
  return message;
}

}  // namespace jitscope::analysis
