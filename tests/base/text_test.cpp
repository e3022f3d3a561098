#include "base/text.hpp"

#include <iconv.h>

#include "coverseek/text.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

/// The C library's opinion, which owes nothing to utf8proc.
bool is_utf8(std::string text) {
  std::string wide(4 * text.size(), '\0');
  char* in = text.data();
  char* out = wide.data();
  std::size_t in_left = text.size();
  std::size_t out_left = wide.size();
  iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

TEST(Text, StrayBytesBecomeReplacementCharacters) {
  EXPECT_EQ(valid_utf8("Björk 東京 🎵"), "Björk 東京 🎵");
  EXPECT_EQ(valid_utf8("Bj\xf6rk"), "Bj\ufffdrk");
  EXPECT_EQ(valid_utf8("cut \xe6\x9d"), "cut \ufffd\ufffd");
  EXPECT_EQ(valid_utf8("\xc0\xaf"), "\ufffd\ufffd");            // "/" in two bytes
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\ufffd\ufffd\ufffd");  // a surrogate
  EXPECT_EQ(csv_cell("=\xe9,"), "\"'=\ufffd,\"");
}

TEST(Text, SpellingsThatLookAlikeAreEqual) {
  EXPECT_EQ(normalized("Bjo\u0308rk"), "Bj\u00f6rk");
  EXPECT_EQ(normalized("\u1112\u1161\u11ab"), "\ud55c");
  EXPECT_EQ(normalized("Bj\xf6rk \ufb01"), "Bj\ufffdrk \ufb01");
  EXPECT_EQ(normalized(std::string("é\0a", 4)), std::string("é\0a", 4));
  EXPECT_EQ(folded("BJO\u0308RK"), folded("bj\u00f6rk"));
  EXPECT_EQ(folded("Straße"), folded("STRASSE"));
  EXPECT_NE(folded("Bjork"), folded("Björk"));
}

TEST(Text, ControlCharactersAndStrayBytesAreSpelledOut) {
  EXPECT_EQ(printable_text("é\t\xe9\u0085🎵"), "é\\x09\\xe9\\xc2\\x85🎵");
}

TEST(Text, WidthIsCountedInTheColumnsOfATerminal) {
  EXPECT_EQ(display_width("Bjo\u0308rk"), 5);
  EXPECT_EQ(display_width("東京 🎵"), 7);
  EXPECT_EQ(display_width("\u1112\u1161\u11ab"), 2);
}

TEST(Text, ElidedTextsShowWhereTheyDiffer) {
  using Texts = std::vector<std::string>;
  const auto elided = [](Texts texts, Keep keep) {
    elide(texts, 12, keep);
    return texts;
  };
  EXPECT_EQ(elided({"Short", "Yesterday Once More", "Yesterday Once More"}, Keep::start),
            (Texts{"Short", "Yesterday O…", "Yesterday O…"}));
  EXPECT_EQ(elided({"Yesterday Once More (Live)", "Yesterday Once More (Demo)"}, Keep::start),
            (Texts{"Yeste…(Live)", "Yeste…(Demo)"}));
  EXPECT_EQ(elided({"/music/abba/sos.mp3"}, Keep::end), Texts{"…bba/sos.mp3"});
}

TEST(Text, AnyElidedTextFitsAndIsValidUtf8) {
  check_property(1000, [] {
    const auto piece = rc::gen::element<std::string>("a", " ", "é", "\u0308", "東", "杲", "🎵");
    std::vector<std::string> texts(4, std::string(any_between(0, 20), 'a'));
    for (std::string& text : texts) {
      for (std::size_t left = any_between(0, 12); left > 0; --left) text += *piece;
    }
    const std::size_t width = any_between(0, 16);
    elide(texts, width, *rc::gen::element(Keep::start, Keep::end));
    for (const std::string& text : texts) RC_ASSERT(is_utf8(text) && display_width(text) <= width);
  });
}

TEST(Text, AnyBytesGiveValidUtf8) {
  check_property(1000, [] {
    std::string text;
    const auto piece = rc::gen::element<std::string>("a", "\"", "é", "\u0308", "東", "🎵", "\x80",
                                                     "\xc3", "\xed", "\xf4", "\xa0", "\xff");
    for (std::size_t left = any_between(0, 8); left > 0; --left) text += *piece;
    for (const auto convert : {valid_utf8, normalized, folded, csv_cell, printable_text}) {
      RC_ASSERT(is_utf8(convert(text)));
    }
    RC_ASSERT((valid_utf8(text) == text) == is_utf8(text));
    RC_ASSERT(normalized(normalized(text)) == normalized(text));
  });
}

}  // namespace
}  // namespace coverseek
