package local

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/flakeodds/flakeodds/internal/output/view"
	"github.com/flakeodds/flakeodds/internal/sys/checkout"
)

// siteOf says where a history's links lead. A repository on this machine is asked for its remote on GitHub.
func siteOf(ctx context.Context, r Request, repo repository) view.Site {
	site := view.Site{URL: webAddress(repo.path, r.Server), HistoryBranch: r.Branch}
	folder := strings.TrimPrefix(repo.path, "file://")
	if isFolder(folder) {
		site.URL = remoteOnGitHub(ctx, r, folder)
		site.Name = folderName(folder)
	} else if address := parseRemote(repo.path); address != nil {
		site.Name = repositoryPath(address)
	}
	if site.URL != "" {
		site.Name = path.Base(path.Dir(site.URL)) + "/" + path.Base(site.URL)
	}
	return site
}

// remoteOnGitHub returns the page of the repository from which a folder has its history, or "".
func remoteOnGitHub(ctx context.Context, r Request, folder string) string {
	co, err := checkout.Open(ctx, folder, r.Env)
	if err != nil {
		return ""
	}
	return webAddress(co.RemoteURL(ctx, co.RemoteOf(ctx, r.Branch)), r.Server)
}

func folderName(folder string) string {
	absolute, _ := filepath.Abs(folder) // It fails only if the current folder is gone.
	folder = cmp.Or(absolute, folder)
	if filepath.Base(folder) == ".git" {
		folder = filepath.Dir(folder)
	}
	return strings.TrimSuffix(filepath.Base(folder), ".git")
}

var (
	// shortSSH matches git's short form of an ssh address, user@host:path.
	shortSSH = regexp.MustCompile(`^([^/:]+):/?([^/].*)$`)
	// gitHubAlias matches github.com, its host for ssh on port 443, and such names as people give it in their ssh settings.
	gitHubAlias = regexp.MustCompile(`^(?:ssh\.|www\.)?github\.com(?:-[\w-]+)?$`)
	// enterpriseHost matches a host such as github.acme.com or acme.ghe.com.
	enterpriseHost = regexp.MustCompile(`^(?:[\w-]+\.)*(?:github|ghe)(?:-[\w-]+|\d+)?(?:\.[\w-]+)+$`)
	ownerAndName   = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)
)

// parseRemote returns a remote's address, or nil if it names no host.
func parseRemote(remote string) *url.URL {
	if !strings.Contains(remote, "://") {
		remote = shortSSH.ReplaceAllString(remote, "ssh://$1/$2")
	}
	address, err := url.Parse(remote)
	if err != nil || address.Host == "" {
		return nil
	}
	return address
}

func repositoryPath(address *url.URL) string {
	return strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
}

// webAddress returns the page of a repository on GitHub, or "" if the remote is elsewhere.
// It is built from the host and the path alone, so no credentials can get into a link.
func webAddress(remote, server string) string {
	address := parseRemote(remote)
	if address == nil || !ownerAndName.MatchString(repositoryPath(address)) {
		return ""
	}

	page := url.URL{Scheme: "https", Host: strings.ToLower(address.Hostname()), Path: repositoryPath(address)}
	known := parseRemote(server)
	switch {
	case known != nil && strings.EqualFold(known.Hostname(), page.Host):
		page.Scheme = known.Scheme
		page.Host = known.Host
	case gitHubAlias.MatchString(page.Host):
		page.Host = "github.com"
	case !enterpriseHost.MatchString(page.Host):
		return ""
	case address.Scheme == "https":
		// The pages are on the same port, which is not so for ssh.
		page.Host = address.Host
	}
	return page.String()
}
