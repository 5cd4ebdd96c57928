# shellcheck shell=bash
# Runs: php
php <<'END'
<?php
$page = new DOMDocument();
$root = $page->appendChild($page->createElement('words'));
$base = new PDO('sqlite::memory:');
$base->exec('create table words (word text)');
for ($i = 0; $i < 20000; $i++) {
    $word = mb_strtoupper('größe' . $i * 7919 % 1000);
    $root->appendChild($page->createElement('word', $word));
    $base->prepare('insert into words values (?)')->execute([$word]);
}
$distinct = $base->query('select distinct word from words')->fetchAll(PDO::FETCH_COLUMN);
(new Collator('de'))->sort($distinct);
$image = imagecreatetruecolor(600, 400);
foreach ($distinct as $i => $word) imagestring($image, 3, $i * 37 % 550, $i % 390, $word, $i * 999);
ob_start();
imagepng(imagescale($image, 1200));
echo md5(ob_get_clean()), md5($page->saveXML()), md5(join($distinct)), "\n";
END
