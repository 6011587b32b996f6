import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import Docker from "dockerode";

const docker = new Docker();

async function fetchOnceUp(port) {
  for (;;) {
    const response = await fetch(`http://localhost:${port}/`).catch(() => null);
    if (response) return response.text();
  }
}

test("a pulled image serves a page on the port that the engine reports", async () => {
  await text(await docker.pull("localhost:5000/web:1"));
  const container = await docker.createContainer({
    name: "web",
    Image: "localhost:5000/web:1",
    Cmd: ["httpd", "-f", "-p", "8000", "-h", "/www"],
    Env: ["WORD=given"],
    ExposedPorts: { "8000/tcp": {} },
    HostConfig: { Binds: [`${process.cwd()}/www:/www:ro`], PortBindings: { "8000/tcp": [{}] } },
  });
  await container.start();
  const { NetworkSettings } = await container.inspect();
  assert.equal(await fetchOnceUp(NetworkSettings.Ports["8000/tcp"][0].HostPort), "page\n");

  const exec = await container.exec({
    Cmd: ["sh", "-c", "read line; echo $line $WORD; exit 3"],
    AttachStdin: true,
    AttachStdout: true,
  });
  const stream = await exec.start({ hijack: true, stdin: true });
  stream.write("typed\n");
  assert.match(await text(stream), /typed given/);
  assert.equal((await exec.inspect()).ExitCode, 3);

  await container.commit({ repo: "kept", tag: "1" });
  await docker.getImage("kept:1").tag({ repo: "kept", tag: "2" });
  await container.stop({ t: 0 });
  await container.remove({ v: true });
  assert.deepEqual(await docker.listContainers({ all: true }), []);
});

test("run gives the output and the status, with a volume and a network", async () => {
  await docker.createVolume({ Name: "data", Labels: { a: "b" } });
  const network = await docker.createNetwork({ Name: "own" });
  const output = new PassThrough();
  const [result, container] = await docker.run("box", ["sh", "-c", "echo said; exit 4"], output, {
    HostConfig: { Binds: ["data:/data"], NetworkMode: "own" },
  });
  assert.equal(result.StatusCode, 4);
  assert.match(await text(output), /said/);
  await container.remove();
  await network.remove();
  await assert.rejects(network.connect({ Container: container.id }), { statusCode: 404 });
});

test("what widens a container is refused by name", async () => {
  const create = (Privileged) => docker.createContainer({ Image: "box", Cmd: ["true"], HostConfig: { Privileged } });
  await create(false);
  await assert.rejects(create(true), /snug: Privileged is refused/);
});
