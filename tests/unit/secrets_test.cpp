#include "base/secrets.hpp"

#include "base/url.hpp"
#include "model/redaction.hpp"
#include "support.hpp"

namespace gpuready {
namespace {

TEST(Secrets, StarsKeepTheWidthOfEachLine) {
  const auto starred = [](std::string text) {
    star_secrets(text);
    return text;
  };
  EXPECT_EQ(starred("a https://me:p@ss@host.example/x@y b"),
            "a https://*******@host.example/x@y b");
  EXPECT_EQ(starred("https:/\n/me:p\nw@host"), "https:/\n/****\n*@host");
  EXPECT_EQ(starred("https://me:p\r\n  > w@host"), "https://****\r\n  > *@host");
  EXPECT_EQ(starred(R"(https:\/\/token@host)"), R"(https:\/\/*****@host)");
}

TEST(Secrets, APasswordMayHoldAnyCharacter) {
  for (char c = '!'; c <= '~'; ++c) {
    for (const std::string start : {"", "k3", "8080"}) {
      const std::string address =
          "see https://alice:" + start + c + "Tail@pkgs.example:8443/simple.";
      // That is a port and the end of a string in JSON.
      if (start == "8080" && c == '"') continue;
      EXPECT_EQ(hide_secrets(address), "see https://***@pkgs.example:8443/simple.") << address;
    }
  }
}

TEST(Secrets, TokensAreFoundInPathsQueriesAndProxies) {
  for (const auto& [text, hidden] : std::vector<std::pair<std::string, std::string>>{
           {"https://h/a?x=1&pwd=one&jwt=a.b.c#f", "https://h/a?x=1&pwd=***&jwt=***#f"},
           {"https://h/t/ab-12/team/noarch", "https://h/t/***/team/noarch"},
           {"https://h/Zk81mQpw7TuV4/org/repo/python/simple/",
            "https://h/***/org/repo/python/simple/"},
           {"https://h/a/glpat-abcdefghijk/b.whl", "https://h/a/***/b.whl"},
           {"--proxy bob:a/b@c@10.0.0.1:3128 x", "--proxy ***@10.0.0.1:3128 x"},
           {R"(proxy=CORP\bob:pw@gate:8080)", "proxy=***@gate:8080"},
           {"GET /a?token=abc\nZk81mQ failed", "GET /a?token=*** failed"}})
    EXPECT_EQ(hide_secrets(text), hidden);
}

TEST(Secrets, WhatIsNoSecretStays) {
  for (const char* text :
       {"git+https://host/repo@v1", "git+https://gitlab:8443/a/b.git@v1.0",
        "http://host:8080/@scope", "me@host", "@", "http://[::1]/a@b", "http://host me@host",
        "://@", "git+ssh://git@host/a.git", "git@host:team/a.git", "https://${TOKEN}@host/a",
        "https://oauth2:${TOKEN}@host", "https://h/a?token=${T}&page=2", "image:1.0@sha256:12ab",
        "/a:/home/li@corp.example/bin", R"({"a":"http://h:80","b":"c@d.e"})",
        "https://files.example/packages/ab/cd/0123456789abcdef0123456789abcdef0123/a.whl",
        "Go ahead? [Y/n]", "why?"})
    EXPECT_EQ(hide_secrets(text), text);
}

TEST(Secrets, AKnownOneIsHiddenByItsValueInEverySpelling) {
  remember_secrets_of("PIP_INDEX_URL", "https://carol:Two Words/9@h.example/simple");
  remember_secrets_of("HTTPS_PROXY", "dave:Gate-Pass1@gate");
  remember_secrets_of("INDEX", "https://erin:python@h.example");
  EXPECT_EQ(hide_secrets("Two Words/9, Two%20Words%2F9, Gate-\n  Pass1, python"),
            "***, ***, ***, python");
  EXPECT_EQ(hide_secrets("Basic " + base64("dave:Gate-Pass1")), "Basic ***");
}

TEST(Redaction, NamesGoInEverySpellingAndFromEveryText) {
  const auto redacted = [](const char* text) {
    return redact(text, {"Wei.Zhang", "李雷"}, {"lab-box7"}).text();
  };
  for (const char* text : {"weizhang2", "/data/wei_zhang", "ZHANG's kernel", R"(D:\WEIZHA~1\x)",
                           "file:///%e6%9d%8e%e9%9b%b7", "on LAB_BOX7"}) {
    const std::string left = lower(redacted(text));
    for (const char* part : {"wei", "zha", "%e6", "box"})
      EXPECT_FALSE(contains(left, part)) << left;
  }
  EXPECT_EQ(redacted("/opt/weights/lab"), "/opt/weights/lab");
  EXPECT_EQ(redact(Value::object({{"kind", "venv"}}), {"venv"}, {})["kind"].text(), "venv");
}

}  // namespace
}  // namespace gpuready
