// An independent 9P2000 peer. `peer serve` prints an address and serves files from memory; `peer use HOST:PORT` works a
// writable export and prints what it sees.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"sync"

	"9fans.net/go/plan9"
	"9fans.net/go/plan9/client"
	"9fans.net/go/plan9/srv9p"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// Each test has one writer, which appends.
func content(fid *srv9p.Fid) *bytes.Buffer { return fid.File().Aux.(*bytes.Buffer) }

func create(_ context.Context, fid *srv9p.Fid, name string, perm plan9.Perm, _ uint8) (plan9.Qid, error) {
	made, err := fid.File().Create(name, "peer", perm|0777, &bytes.Buffer{}) // the client is not its owner
	if err == nil {
		fid.SetFile(made)
	}
	return fid.File().Stat.Qid, err
}

func read(_ context.Context, fid *srv9p.Fid, into []byte, offset int64) (int, error) {
	return fid.ReadBytes(into, offset, content(fid).Bytes())
}

func write(_ context.Context, fid *srv9p.Fid, data []byte, offset int64) (int, error) {
	if offset != int64(content(fid).Len()) {
		return 0, srv9p.ErrBadOffset
	}
	return content(fid).Write(data)
}

func serve() {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Printf("tcp!127.0.0.1!%d\n", listener.Addr().(*net.TCPAddr).Port)
	tree := srv9p.NewTree("peer", "peer", plan9.DMDIR|0777, nil)
	for {
		connection := must(listener.Accept())
		server := &srv9p.Server{Tree: tree, Create: create, Read: read, Write: write}
		server.Remove = func(context.Context, *srv9p.Fid) error { return nil }
		go server.Serve(connection, connection)
	}
}

func use(address string) {
	files := must(client.Mount("tcp", address))
	data := must(io.ReadAll(must(files.Open("given", plan9.OREAD))))
	check(must(files.Create("folder", plan9.OREAD, plan9.DMDIR|0755)).Close())
	var writers sync.WaitGroup
	for number := range 200 {
		writers.Add(1)
		go func() {
			defer writers.Done()
			file := must(files.Create(fmt.Sprint("folder/", number), plan9.OWRITE, 0644))
			must(file.Write(data[number:]))
			check(file.Close())
		}()
	}
	writers.Wait()
	var changes plan9.Dir
	changes.Null()
	changes.Name, changes.Mode = "é", 0600
	check(files.Wstat("folder/1", &changes))
	check(files.Remove("folder/2"))
	moved := must(files.Stat("folder/../folder/é"))
	_, absent := files.Stat("absent")
	fmt.Println(len(must(must(files.Open("folder", plan9.OREAD)).Dirreadall())), moved.Name, moved.Length, moved.Mode, absent)
}

func main() {
	if os.Args[1] == "serve" {
		serve()
	} else {
		use(os.Args[2])
	}
}
