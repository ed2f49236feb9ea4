package service

// A Plan is what Install would do.
type Plan struct {
	Unit, Program string
	Files         []string // that it makes
	Summary       string
}
