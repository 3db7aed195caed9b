package proxy

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Dialler returns which of the process groups holds the other end of a
// connection on loopback, or -1. It reads Linux's /proc, and only those groups' files.
func Dialler(conn net.Conn, groups []int) int {
	socket := socketOf(conn)
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range stats {
		text, _ := os.ReadFile(stat) // it may just have ended
		// After the name in brackets come the state, the parent and the group.
		fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
		if len(fields) < 3 {
			continue
		}
		group, _ := strconv.Atoi(fields[2])
		if at := slices.Index(groups, group); at >= 0 && group > 0 && holds(filepath.Dir(stat), socket) {
			return at
		}
	}
	return -1
}

func socketOf(conn net.Conn) string {
	port := func(a net.Addr) string {
		tcp, _ := a.(*net.TCPAddr)
		return fmt.Sprintf(":%04X", tcp.Port)
	}
	theirs, ours := port(conn.RemoteAddr()), port(conn.LocalAddr())
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if !strings.Contains(line, theirs) {
				continue
			}
			const local, remote, inode = 1, 2, 9
			if f := strings.Fields(line); len(f) > inode && strings.HasSuffix(f[local], theirs) && strings.HasSuffix(f[remote], ours) && f[inode] != "0" {
				return "socket:[" + f[inode] + "]"
			}
		}
	}
	return ""
}

func holds(process, socket string) bool {
	files, _ := filepath.Glob(filepath.Join(process, "fd", "*"))
	return slices.ContainsFunc(files, func(file string) bool {
		target, err := os.Readlink(file)
		return err == nil && target == socket
	})
}
