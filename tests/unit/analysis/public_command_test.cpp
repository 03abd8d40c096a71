#include "analysis/privacy/public_command.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analysis/privacy/private_arguments.h"
#include "analysis/privacy/public_url.h"

namespace jitscope::analysis {
namespace {

using Words = std::vector<std::string>;

std::string shown(const Words& words, const std::set<std::string>& code_files = {}) {
  return fmt::format("{}", fmt::join(public_command(words, code_files), " "));
}

TEST(PublicCommand, KeepsAScriptByItsExtensionAtItsPosition) {
  EXPECT_EQ(shown({"node", "app.js"}), "node app.js");
  EXPECT_EQ(shown({"/usr/bin/node", "my app.mjs", "secret.js"}), "/usr/bin/node my app.mjs …");
  EXPECT_EQ(shown({"node", "--key=secret.js", "--no-warnings", "--", "app.js"}), "node app.js …");
  EXPECT_EQ(shown({"node", "/usr/bin/npm", "secret"}), "node /usr/bin/npm …");
  EXPECT_EQ(shown({"deno", "run", "-A", "--seed", "a/secret", "app.ts", "secret"}), "deno app.ts …");
  EXPECT_EQ(shown({"deno", "run", "--allow-net=secret", "https://me:secret@host/app.ts"}), "deno …");
  EXPECT_EQ(shown({"deno", "eval", "a/secret.ts"}), "deno …");
  EXPECT_EQ(shown({"bun", "run", "--define", "a/secret", "app.tsx", "secret"}), "bun app.tsx …");
  EXPECT_EQ(shown({"bun", "-e", "a/secret.ts"}), "bun …");
  EXPECT_EQ(shown({"mono", "--debug", "app.exe", "secret"}), "mono app.exe …");
  EXPECT_EQ(shown({"dart", "run", "app.dart", "secret"}), "dart app.dart …");
  EXPECT_EQ(shown({"gjs", "-m", "app.js", "secret"}), "gjs app.js …");
  EXPECT_EQ(shown({"java", "-Dpw=secret", "-cp", "lib.jar", "com.shop.Main", "secret"}),
            "java com.shop.Main …");
  EXPECT_EQ(shown({"dotnet", "app.dll", "secret"}), "dotnet app.dll …");
  EXPECT_EQ(shown({"java", "-Xmx1g", "-jar", "app.jar", "secret"}), "java app.jar …");
}

TEST(PublicCommand, DoesNotTakeTheValueOfAnOptionForTheScript) {
  EXPECT_EQ(shown({"node", "-r", "./hook.js", "app.js"}, {"/a/hook.js", "/a/app.js"}), "node app.js …");
  EXPECT_EQ(shown({"node", "--password", "secret.js", "app.js"}, {"/a/app.js"}), "node app.js …");
  EXPECT_EQ(shown({"node", "--password", "secret.js", "app.js"}), "node …");
  EXPECT_EQ(shown({"java", "--password", "Secret", "Main"}), "java …");
  EXPECT_EQ(shown({"node", "-r"}), "node …");
}

TEST(PublicCommand, FindsNoScriptAfterCodeOrAfterWhatRanInstead) {
  EXPECT_EQ(shown({"node", "-e", "connect(secret).js", "app.js"}, {"/a/app.js"}), "node …");
  EXPECT_EQ(shown({"node", "--eval=secret", "secret.js"}), "node …");
  EXPECT_EQ(shown({"node", "-", "secret.js"}), "node …");
  EXPECT_EQ(shown({"node", "tool", "secret.js"}), "node …");
  EXPECT_EQ(shown({"sh", "-c", "login secret && ./next.sh"}), "sh …");
  EXPECT_EQ(shown({"sh", "-ec", "secret.sh"}), "sh …");
  EXPECT_EQ(shown({"dart", "https://me:secret@host/app.dart"}, {"https://me:secret@host/app.dart"}),
            "dart …");
}

TEST(PublicCommand, NeedsCodeFromAFileToCallItTheScriptOfAnUnknownProgram) {
  EXPECT_EQ(shown({"./server", "postgres://me:secret@host", "secret.js"}), "./server …");
  EXPECT_EQ(shown({"npm", "test", "--", "--token=secret"}), "npm …");
  EXPECT_EQ(shown({"tiny", "secret", "../b/./x.tiny"}, {"/a/b/x.tiny"}), "tiny ../b/./x.tiny …");
  EXPECT_EQ(shown({"tiny", "x.tiny"}, {"/a/max.tiny"}), "tiny …");
  EXPECT_EQ(shown({"node", "server"}, {"/a/server.js"}), "node server");
}

TEST(PublicCommand, CutsATitleThatTookThePlaceOfTheCommand) {
  EXPECT_EQ(shown({"npm test --token=secret"}), "npm …");
  EXPECT_EQ(shown({"server:secret"}), "server …");
  EXPECT_EQ(shown({"--secret", "secret"}), "…");
  EXPECT_EQ(shown({}), "");
}

PrivateArguments arguments_of(const Words& words) {
  PrivateArguments arguments;
  arguments.add(words, public_command(words, {}));
  return arguments;
}

TEST(PrivateArguments, EndAThreadsNameWhereTheFirstBegins) {
  const PrivateArguments arguments =
      arguments_of({"node", "app.js", "--pw=hunter2hunter2", "1", "node", "pässwörd"});
  EXPECT_EQ(arguments.public_thread_name("app --pw=hunter"), "app --…");
  EXPECT_EQ(arguments.public_thread_name("server hunter2h"), "server …");
  EXPECT_EQ(arguments.public_thread_name("server: pässw\uFFFD"), "server: …");
  for (const char* name : {"main", "worker 1", "node", "V8Worker", "JS Helper", "hunt", ""})
    EXPECT_EQ(arguments.public_thread_name(name), name);
}

TEST(PrivateArguments, LeaveAMessageItsOwnWords) {
  const PrivateArguments arguments =
      arguments_of({"node", "app.js", "start", "--pw=hunter2", "db://me:pw@host"});
  EXPECT_EQ(arguments.public_message("app.js: hunter2 is refused by db://me:pw@host."),
            "app.js: … is refused by ….");
  EXPECT_EQ(arguments.public_message("\"start\" failed; run `jitscope start`"),
            "\"…\" failed; run `jitscope start`");
}

TEST(PublicUrl, LosesItsUserItsQueryAndItsData) {
  EXPECT_EQ(with_public_urls("at https://me:p@ss@host/a@1.js?key=1#x now"), "at https://host/a@1.js now");
  EXPECT_EQ(with_public_urls("f data:text/javascript,let a = 1"), "f data:…");
  EXPECT_EQ(with_public_urls("data:;base64,AAAA"), "data:…");
  for (const char* text :
       {"data::size()", "its data: URL", "metadata:a/b", "webpack://@scope/a.js", "node:fs"})
    EXPECT_EQ(with_public_urls(text), text);
}

}  // namespace
}  // namespace jitscope::analysis
