/* Parses a generated catalogue many times, with and without namespaces. */
#include "expat.h"
#include "support.h"

static uint64_t hash;

static void start(void *data, const char *name, const char **attributes) {
    hash = checksum(hash, name, strlen(name));
    for (; *attributes; attributes++) hash = hash * 3 + **attributes;
}

static void end(void *data, const char *name) { hash += *name; }

static void text(void *data, const char *characters, int length) { hash = hash * 5 + length; }

static const char *word(void) {
    static const char *const words[] = {"iron", "naïve", "copper wire", "&amp;", "tin", "&#x41;", "&maker;", "lead\n"};
    return words[random32() % 8];
}

int main(void) {
    char *document = allocate(1 << 21), *at = document;
    at += sprintf(at, "<!DOCTYPE shop [<!ENTITY maker 'Smith and Sons'>]><shop xmlns:p='urn:price'>\n");
    for (int i = 0; i < 6000; i++) {
        unsigned cents = random32() % 9999;
        at += sprintf(at, "  <item id=\"%d\" p:cents='%u' kind='%s'>", i, cents, word());
        for (int j = random32() % 24; j > 0; j--) at += sprintf(at, j % 7 ? "%s " : "<b>%s</b>", word());
        at += sprintf(at, i % 9 ? "</item>\n" : "<!-- sold out --><![CDATA[a < b]]></item>\n");
    }
    at += sprintf(at, "</shop>");
    for (int round = 0; round < 60; round++) {
        XML_Parser parser = round % 2 ? XML_ParserCreateNS(NULL, '|') : XML_ParserCreate(NULL);
        XML_SetHashSalt(parser, 1);
        XML_SetElementHandler(parser, start, end);
        XML_SetCharacterDataHandler(parser, text);
        CHECK(XML_Parse(parser, document, (int)(at - document), 1) == XML_STATUS_OK);
        XML_ParserFree(parser);
    }
    printf("%016llx\n", (unsigned long long)hash);
}
