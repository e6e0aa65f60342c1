package terms

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const stopWords = ` a about all also am an and any are as at be been being both but by can check compare could d describe did do does explain find for from get give
 had has have he her his how i if in into is it its list ll look many me much my of on or our please s search she should show so some t tell than that the their them
 then there these they this those to up us use used uses versus vs was we were what when where whether which who whom whose why will with would you your `

func isStopWord(word string) bool {
	return strings.Contains(stopWords, " "+word+" ") || strings.Contains(stopWords, " "+word+"\n")
}

// isHowWord recognises "how long" and its like, which an answer replaces with a figure.
func isHowWord(before, word string) bool {
	return strings.EqualFold(before, "how") && slices.Contains([]string{"long", "old", "far", "often", "big", "large", "fast"}, strings.ToLower(word))
}

// sameMeaning maps the stems of words that questions and answers commonly swap.
var sameMeaning = sync.OnceValue(func() map[string]string {
	stems := map[string]string{}
	for group := range strings.SplitSeq("price cost|height tall high|weight weigh heavy|length long|width wide|depth deep|release launch|"+
		"found establish|birth born|death died die|author wrote written write|build built|make made|win won|begin began begun|locate location", "|") {
		words := strings.Fields(group)
		for _, word := range words {
			stems[withoutEnding(word)] = withoutEnding(words[0])
		}
	}
	return stems
})

// stem folds letter case, accents and English endings.
func stem(word string) string {
	word = strings.ToLower(word)
	if len(word) != utf8.RuneCountInString(word) {
		word = strings.Map(func(r rune) rune {
			if r >= 0x300 && r <= 0x36f {
				return -1
			}
			return r
		}, norm.NFD.String(word))
	}
	word = withoutEnding(word)
	if same, ok := sameMeaning()[word]; ok {
		return same
	}
	return word
}

func withoutEnding(word string) string {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return word
	}
	cut := func(endings ...string) bool {
		for _, ending := range endings {
			if rest, found := strings.CutSuffix(word, ending); found && len(rest) >= 3 {
				word = rest
				return true
			}
		}
		return false
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		cut("s")
	}
	if cut("ation", "ating", "ated", "ate", "ing", "ied", "ed", "ion") && len(word) > 3 && word[len(word)-1] == word[len(word)-2] && !strings.ContainsAny(word[len(word)-1:], "ls") {
		word = word[:len(word)-1] // shipping, shipped
	}
	cut("ie", "e", "y")
	return word
}

// contentWords drops the particles and question words of a run. alone says that it is the whole question.
func contentWords(r run, alone bool) []string {
	switch r.script {
	case hangul:
		if word := koreanStem(r.text); word != "" && (!r.attached || !slices.Contains(koreanEndings, r.text)) {
			return []string{word}
		}
	case han:
		if r.text == "教" || r.text == "調" || r.text == "知" { // the verbs of Japanese requests
			return nil
		}
		return strings.Fields(chineseFunctionWords().Replace(r.text))
	case katakana:
		return []string{r.text}
	case hiragana:
		if alone {
			return []string{r.text}
		}
	}
	return nil
}

var chineseFunctionWords = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for word := range strings.FieldsSeq(`什么时候 什麼時候 为什么 為什麼 怎么样 告诉我 是多少 有多少 有哪些 请问 請問 什么 什麼 多少 哪里 哪裡 哪些 哪个 哪一年 哪年 怎么 怎麼 怎样 如何
		是否 有没有 分别 一下 何時 何年 何人 有多 在哪 的 是 了 吗 嗎 呢 吧 谁 誰 何`) {
		pairs = append(pairs, word, " ")
	}
	return strings.NewReplacer(pairs...)
})

// koreanEndings are particles and verb endings, longest first.
var koreanEndings = []string{
	"되었습니까", "되었나요", "했습니까", "합니까", "입니까", "인가요", "하나요", "되나요", "했나요", "됐나요", "에서는", "으로는", "이에요",
	"에서", "에게", "으로", "부터", "까지", "에는", "하는", "되는", "하고", "이며", "이고", "인가", "인지", "이란", "예요", "나요",
	"은", "는", "이", "가", "을", "를", "의", "에", "로", "와", "과", "만", "된", "한",
}

func koreanStem(word string) string {
	for _, start := range []string{"무엇", "얼마", "언제", "어디", "누구", "누가", "어떻게", "어떤", "알려", "찾아", "알아봐", "검색해", "확인해", "뭐", "몇", "대해", "그리고", "있나", "있는", "주세요"} {
		if strings.HasPrefix(word, start) {
			return ""
		}
	}
	if slices.Contains([]string{"왜", "및", "좀", "대한", "되나요", "인가요", "하나요", "합니까"}, word) {
		return ""
	}
	for _, ending := range koreanEndings {
		// Many nouns of two syllables end like a particle (높이, 평가), unless it is one of these four.
		least := 2
		if strings.Contains("은는을를", ending) {
			least = 1
		}
		if rest, found := strings.CutSuffix(word, ending); found && utf8.RuneCountInString(rest) >= least {
			return rest
		}
	}
	return word
}
