#include "analysis/privacy/redaction.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/privacy/private_arguments.h"
#include "analysis/privacy/public_command.h"
#include "analysis/privacy/public_url.h"
#include "analysis/privacy/source_scan.h"

namespace jitscope::analysis {
namespace {

constexpr std::string_view kRegExp = "RegExp ";

// Gives a text as it is, and from then on with " #2", " #3" and so on.
class Numbering {
 public:
  std::string next(const std::string& text) {
    const size_t number = ++counts_[text];
    return number == 1 ? text : fmt::format("{} #{}", text, number);
  }

 private:
  std::map<std::string, size_t> counts_;
};

// A copy of `table` with each value changed. Where two would become one, the later gets a number.
template <class Table, class Change, class TextOf>
Table changed_table(const Table& table, Change change, TextOf text_of) {
  Table result;
  Numbering numbering;
  for (uint32_t id = 0; id < table.size(); ++id) {
    const auto changed = change(id);
    for (auto value = changed; result.intern(value) != id;) text_of(value) = numbering.next(text_of(changed));
  }
  return result;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

PrivateArguments redact_commands(Profile& profile, const std::set<std::string>& files) {
  PrivateArguments arguments;
  const auto reduce = [&](std::vector<std::string>& words, std::string_view runtime = {}) {
    // With --title, Node has replaced its command before our agent reads it.
    const bool is_title = runtime == "node" && words.size() == 1 && base_name(words[0]) != runtime;
    std::vector<std::string> kept =
        is_title ? std::vector<std::string>{"node", kLeftOut} : public_command(words, files);
    arguments.add(words, kept);
    words = std::move(kept);
  };
  std::vector<std::string>& command = profile.session.command;
  reduce(command);
  bool is_wrapper = !command.empty() && !profile.processes.empty();
  for (Process& process : profile.processes) {
    std::vector<std::string>& words = process.identity.command;
    reduce(words, process.identity.runtime);
    is_wrapper = is_wrapper && std::none_of(words.begin(), words.end(), [&](const std::string& word) {
                   return base_name(word).starts_with(base_name(command[0]));
                 });
  }
  // `env …` or `sh …` would say nothing, so the first program that it started follows.
  if (is_wrapper && command.size() > 1) {
    const std::vector<std::string>& first = profile.processes[0].identity.command;
    if (std::find(first.begin(), first.end(), command[1]) != first.end()) command = {command[0], kLeftOut};
    command.insert(command.end(), first.begin(), first.end());
  }
  return arguments;
}

// Ours are "RegExp /a+/". The other forms are V8's own, in imported files.
bool is_regexp(std::string_view name) {
  return name.starts_with("RegExp /") || name.starts_with("RegExp.> ") || name.starts_with("RegExp.< ") ||
         (name.starts_with("RegExp:") && !name.starts_with("RegExp::"));
}

class CodeNames {
 public:
  CodeNames(const Profile& profile, const std::set<std::string>& files) {
    bool has_regexps = false;
    for (FunctionId id = 0; id < profile.functions.size(); ++id) {
      const Function& function = profile.functions[id];
      has_regexps = has_regexps || is_regexp(function.name);
      // A runtime that gives name and file as one text leaves us to guess which space parts them.
      if (!function.file.empty() && find_data_url(function.name) != std::string::npos &&
          !files_.contains(function.file))
        files_[function.file] = numbering_.next(std::string("data:") + kLeftOut);
    }
    if (!has_regexps) return;
    scan_source_files(files, [&](SourceToken token, std::string_view text) {
      if (token == SourceToken::regexp) literals_.insert(std::string(kRegExp).append(text));
    });
  }

  std::string name(const std::string& original) const {
    if (!is_regexp(original)) return with_public_urls(original);
    return literals_.contains(original) ? original : fmt::format("{}/{}/", kRegExp, kLeftOut);
  }

  std::string file(const std::string& original) {
    if (const auto known = files_.find(original); known != files_.end()) return known->second;
    const std::string reduced = with_public_urls(original);
    return reduced == original ? original : files_[original] = numbering_.next(reduced);
  }

 private:
  std::set<std::string> literals_;
  std::map<std::string, std::string> files_;  // Those that change.
  Numbering numbering_;
};

}  // namespace

std::set<std::string> code_files(const Profile& profile) {
  std::set<std::string> files;
  for (FunctionId id = 0; id < profile.functions.size(); ++id) {
    const Function& function = profile.functions[id];
    if (function.kind == FunctionKind::managed && !function.file.empty()) files.insert(function.file);
  }
  return files;
}

void redact(Profile& profile) {
  const std::set<std::string> files = code_files(profile);
  // The command of an imported file is that file's name.
  const PrivateArguments arguments = profile.is_imported() && profile.processes.size() < 2
                                         ? PrivateArguments()
                                         : redact_commands(profile, files);
  const auto message = [&](const std::string& text) {
    return with_public_urls(arguments.public_message(text));
  };
  for (Thread& thread : profile.threads) thread.name = arguments.public_thread_name(thread.name);
  for (std::string& warning : profile.warnings) warning = message(warning);
  for (Snapshot& snapshot : profile.snapshots) snapshot.failure = message(snapshot.failure);

  CodeNames code(profile, files);
  profile.functions = changed_table(
      profile.functions,
      [&](FunctionId id) {
        Function function = profile.functions[id];
        function.name = code.name(function.name);
        function.file = code.file(function.file);
        return function;
      },
      [](auto& function) -> auto& { return function.name; });

  std::vector<bool> is_of_marker(profile.texts.size());
  for (const UserMarker& marker : profile.markers)
    is_of_marker[marker.name] = is_of_marker[marker.detail] = true;
  profile.texts = changed_table(
      profile.texts,
      [&](TextId id) { return is_of_marker[id] ? message(profile.texts[id]) : code.file(profile.texts[id]); },
      [](auto& text) -> auto& { return text; });

  std::set<Untraced> untraced;
  for (const Untraced& each : profile.untraced)
    untraced.insert({code.name(each.name), code.file(each.file), each.line, message(each.reason)});
  profile.untraced = std::move(untraced);
}

}  // namespace jitscope::analysis
