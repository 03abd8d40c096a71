#include "analysis/privacy/public_command.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <span>

#include "analysis/privacy/source_scan.h"

namespace jitscope::analysis {
namespace {

namespace fs = std::filesystem;

// Each list has words with spaces between. A word that ends in * is a prefix.
struct Interpreter {
  std::string_view names;
  std::string_view extensions;
  std::string_view flags;           // Options and subcommands that take no word after them.
  std::string_view valued_options;  // These take the next word.
  std::string_view code_options;    // With one of these there is no script.
  bool runs_classes = false;
};

constexpr std::array kInterpreters = {
    Interpreter{"node nodejs", ".js .cjs .mjs .ts .cts .mts",
                "--no-* --enable-source-maps --expose-gc --inspect --inspect-brk --jitless --test --watch",
                "-r --require --import --loader --experimental-loader -C --conditions --env-file --title",
                "-e -p -pe --eval* --print* --run*"},
    Interpreter{
        "deno", ".js .cjs .mjs .jsx .ts .cts .mts .tsx",
        "run serve test bench -A -E -I -N -R -S -W -P -q -r --allow-* --deny-* --no-* --unstable* --quiet "
        "--reload --check --cached-only --watch --inspect --inspect-brk --env-file",
        "-c --config --import-map --cert --location --seed --ext --port --host --preload --filter",
        "eval repl task"},
    Interpreter{
        "bun", ".js .cjs .mjs .jsx .ts .cts .mts .tsx",
        "run test -b --bun --no-* --smol --hot --watch --silent --inspect --inspect-brk",
        "-r --preload --require --import -c --config --cwd --env-file -d --define --port --conditions",
        "-e -p --eval* --print* exec"},
    Interpreter{"gjs gjs-console cjs", ".js .mjs", "-m --module", "-I --include-path", "-c --command*"},
    Interpreter{"mono mono-sgen mono-boehm", ".exe .dll",
                "--debug --llvm --nollvm --server --desktop --interp* --full-aot", "--config", ""},
    Interpreter{"dart dartvm dartaotruntime", ".dart .dill .aot .jit .snapshot",
                "run --no-* --enable-asserts --disable-dart-dev", "-D --define --packages", ""},
    Interpreter{"java", ".jar .java", "-jar -D* -X* -ea* -da* -server -verbose* -javaagent:* -agent*",
                "-cp -classpath --class-path -p --module-path --add-*", "", true},
    Interpreter{"dotnet", ".dll .cs .csproj .fsproj .sln", "exec run build test --no-*",
                "--runtimeconfig --depsfile --roll-forward --project -c --configuration", ""},
    Interpreter{"sh bash dash zsh", ".sh .bash", "-e -u -x -eu -eux", "-o", "-c -s"},
    Interpreter{"python python3*", ".py", "-u -O -B", "-X -W", "-c -m"},
};

bool is_listed(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(' '));
    if (item.ends_with('*') ? word.starts_with(item.substr(0, item.size() - 1)) : word == item) return true;
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return false;
}

// Not an option, a URL, a setting or a piece of code.
bool is_plain_path(std::string_view word) {
  return !word.empty() && word[0] != '-' && word.find_first_of(":=?;&|<>\"`\n") == std::string::npos;
}

bool is_class_name(std::string_view word) {
  return std::all_of(word.begin(), word.end(),
                     [](char letter) { return letter == '.' || is_identifier_character(letter); });
}

// The recording does not say which folder a relative path starts from.
bool has_code(const std::string& word, const std::set<std::string>& code_files) {
  if (!is_plain_path(word)) return false;
  std::string path = fs::path(word).lexically_normal();
  while (path.starts_with("../")) path.erase(0, 3);
  const std::string end = '/' + path;
  return code_files.contains(word) ||
         std::any_of(code_files.begin(), code_files.end(),
                     [&](const std::string& file) { return file == path || file.ends_with(end); });
}

// For the word at the script's position. A tool such as /usr/bin/npm has no extension.
bool is_script(const std::string& word, const Interpreter& interpreter,
               const std::set<std::string>& code_files) {
  return is_plain_path(word) && (word.find('/') != std::string::npos ||
                                 is_listed(interpreter.extensions, fs::path(word).extension().native()) ||
                                 (interpreter.runs_classes && is_class_name(word)) ||
                                 has_code(word, code_files) || has_code(word + ".js", code_files));
}

std::optional<std::string> find_script(std::string_view program, std::span<const std::string> arguments,
                                       const std::set<std::string>& code_files) {
  const auto* const known = std::find_if(
      kInterpreters.begin(), kInterpreters.end(),
      [&](const Interpreter& each) { return is_listed(each.names, program.substr(program.rfind('/') + 1)); });
  const Interpreter interpreter = known != kInterpreters.end() ? *known : Interpreter{};
  // Whether the first word that is no option must be the script. After an unknown option it may be a value.
  bool is_sure = known != kInterpreters.end();
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word == "-" || is_listed(interpreter.code_options, word)) break;
    const bool is_whole_option = word.starts_with('-') && word.find('=') != std::string::npos;
    if (is_whole_option || word == "--" || is_listed(interpreter.flags, word)) continue;
    if (is_listed(interpreter.valued_options, word)) {
      ++i;
    } else if (word.starts_with('-')) {
      is_sure = false;
    } else if (is_sure ? is_script(word, interpreter, code_files) : has_code(word, code_files)) {
      return word;
    } else if (is_sure) {
      break;
    }
  }
  return std::nullopt;
}

// A process that sets its title has all of that as its first word.
std::string program_of(const std::string& word) {
  std::error_code ignored;
  if (fs::is_regular_file(word, ignored)) return word;
  const std::string first = word.substr(0, word.find_first_of(" \t\n:="));
  return is_plain_path(first) ? first : kLeftOut;
}

}  // namespace

std::vector<std::string> public_command(const std::vector<std::string>& words,
                                        const std::set<std::string>& code_files) {
  if (words.empty()) return {};
  std::vector<std::string> kept = {program_of(words[0])};
  if (auto script = find_script(words[0], std::span(words).subspan(1), code_files))
    kept.push_back(std::move(*script));
  if (kept != words && kept.back() != kLeftOut) kept.emplace_back(kLeftOut);
  return kept;
}

}  // namespace jitscope::analysis
