.PHONY: build demo test lint docs

build:
	CGO_ENABLED=0 go build -trimpath -o bin/helm-triage ./cmd/helm-triage

demo: build
	bin/helm-triage --fail-on never fixtures/cases/flux-ready-but-pending/dump.yaml.gz

test:
	go test ./...

lint:
	go vet -tags e2e,browser ./...
	golangci-lint run

docs:
	go run ./cmd/helm-triage rules -o markdown > docs/rules.md
