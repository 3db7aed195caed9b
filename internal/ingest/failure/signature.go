package failure

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
)

const (
	maxSignatureWords  = 12 // Later words are mostly the values that were compared.
	maxSignatureFrames = 2
)

// signature is a digest of what stays the same when a failure happens again:
// its type, the start of its message and its top frames. Signatures are stored,
// so a change here makes known failures look new.
func signature(kind, message, body string) string {
	first, _, _ := strings.Cut(message, "\n")
	parts := slices.Concat([]string{kind}, StableWords(first), topFrames(body))
	if len(parts) == 1 && kind == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:5])
}

// StableWords returns a line's words without those that vary: anything with a digit
// (addresses, ports, ids, times, line numbers), and the drive and folders of a path.
func StableWords(line string) []string {
	var kept []string
	for field := range strings.FieldsFuncSeq(line, separatesWords) {
		word := withoutFolders(field)
		if len(word) > 1 && strings.ContainsFunc(word, unicode.IsLetter) && !strings.ContainsFunc(word, unicode.IsDigit) {
			kept = append(kept, word)
		}
		if len(kept) == maxSignatureWords {
			break
		}
	}
	return kept
}

func separatesWords(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(`"'()[]{}<>,;=:@`, r)
}

func withoutFolders(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// frameworks are the starts of frames that say nothing about the code under test.
var frameworks = []string{
	"java.", "javax.", "jdk.", "sun.", "kotlin.", "org.junit.", "junit.", "org.testng.", "org.opentest4j.", "org.hamcrest.",
	"org.assertj.", "org.mockito.", "org.awaitility.", "app//org.junit.", "runtime.", "runtime/", "testing.", "panic(", "created by ",
}

// topFrames returns the innermost functions of a Java, JavaScript or Go stack.
func topFrames(body string) []string {
	var frames []string
	previous := ""
	for line := range strings.Lines(body) {
		if frame, ok := frameAt(previous, line); ok && !isFramework(frame) {
			frames = append(frames, functionName(frame))
		}
		if len(frames) == maxSignatureFrames {
			break
		}
		previous = strings.TrimSpace(line)
	}
	return frames
}

// frameAt returns the frame that ends at a line. Go gives the function on one line, and its file on the next.
func frameAt(previous, line string) (string, bool) {
	if frame, ok := strings.CutPrefix(strings.TrimSpace(line), "at "); ok {
		return frame, true
	}
	isGoFile := strings.HasPrefix(line, "\t") && strings.Contains(line, ".go:")
	return previous, isGoFile && strings.HasSuffix(previous, ")")
}

func isFramework(frame string) bool {
	if strings.Contains(frame, "node_modules") || strings.Contains(frame, "node:") {
		return true
	}
	return slices.ContainsFunc(frameworks, func(prefix string) bool { return strings.HasPrefix(frame, prefix) })
}

// functionName keeps only the letters of a frame's function, since compilers number their closures.
func functionName(frame string) string {
	if arguments := strings.LastIndexByte(frame, '('); arguments > 0 {
		frame = frame[:arguments]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, withoutFolders(frame))
}
